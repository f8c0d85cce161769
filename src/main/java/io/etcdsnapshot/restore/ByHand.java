package io.etcdsnapshot.restore;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.distribution.Distribution;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.KubeadmManifest;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.text.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** The command with which an operator restores a plain snapshot file without us. */
public sealed interface ByHand {
    String command();

    /** No other program puts a snapshot into SQLite. */
    record NoWay(String command) implements ByHand {}

    /** The server resets its own cluster. */
    record ClusterReset(Distro distro, String command) implements ByHand {}

    /**
     * etcdutl makes a new data directory beside the old one.
     *
     * @param leftOut the snapshot's members that the new cluster lacks
     */
    record NewDataDir(String command, List<MemberCommand> others, List<String> leftOut) implements ByHand {
        /** @param addsBump false if the file has been bumped already */
        static NewDataDir of(
                Path file,
                Path dataDir,
                Optional<InitialCluster> members,
                List<String> leftOut,
                String checksum,
                long bump,
                boolean addsBump) {
            Function<Optional<InitialCluster>, String> command = member -> Text.shellCommand(Stream.of(
                            List.of(
                                    "etcdutl",
                                    "snapshot",
                                    "restore",
                                    file.toString(),
                                    "--data-dir=" + dataDir + "-restored"),
                            member.map(InitialCluster::etcdutlFlags).orElse(List.of()),
                            List.of("--initial-cluster-token="
                                    + Bump.clusterToken(addsBump ? "etcdutl" : "prepared", checksum, bump)),
                            addsBump ? List.of("--bump-revision=" + bump, "--mark-compacted") : List.<String>of())
                    .flatMap(List::stream)
                    .toList());
            return new NewDataDir(
                    command.apply(members),
                    members.stream()
                            .flatMap(all -> all.others().stream()
                                    .map(name -> new MemberCommand(
                                            name, command.apply(Optional.of(all.as(name))), Optional.of(file))))
                            .toList(),
                    leftOut);
        }
    }

    /** For a file that is as etcd sent it. */
    static ByHand of(
            Path file, Verification.Intact source, Distribution distribution, String node, LongSupplier highestKnown) {
        Optional<List<String>> reset = distribution.resetCommand(file);
        if (distribution.sqlite().isPresent()
                || (reset.isPresent() && source.summary().datastore() == DatastoreKind.SQLITE)) {
            return new NoWay(Text.shellCommand(List.of("etcd-snapshot", "restore", file.toString())));
        } else if (reset.isPresent()) {
            return new ClusterReset(distribution.distro(), Text.shellCommand(reset.get()));
        }
        Optional<Contents> contents = source.pageReport().contents();
        List<Member> stored = source.members();
        Optional<InitialCluster> members = guess(stored, distribution, node);
        return NewDataDir.of(
                file,
                distribution.dataDir().orElse(Path.of(KubeadmManifest.DEFAULT_DATA_DIR)),
                members,
                members.map(initialCluster -> initialCluster.lacking(stored)).orElse(List.of()),
                source.checksum(),
                Bump.byDefault(contents.map(Contents::revision).orElse(0L), highestKnown.getAsLong()),
                true);
    }

    /** Where nothing tells which member this is, a placeholder makes etcdutl refuse, which is better than three clusters. */
    private static Optional<InitialCluster> guess(List<Member> stored, Distribution distribution, String node) {
        Optional<KubeadmManifest.Identity> pod =
                Attempt.of(distribution::identity).value().flatMap(found -> found);
        return Attempt.of(() -> InitialCluster.of(stored, pod, InitialCluster.Choice.NONE))
                .value()
                .or(() -> pod.map(InitialCluster::alone))
                .or(() -> Attempt.of(() -> InitialCluster.named(stored))
                        .value()
                        .filter(not(Map::isEmpty))
                        .map(all -> new InitialCluster(all, all.containsKey(node) ? node : "<this member>")));
    }
}
