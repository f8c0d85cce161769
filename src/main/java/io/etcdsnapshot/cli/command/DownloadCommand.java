package io.etcdsnapshot.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.cli.option.ClusterOption;
import io.etcdsnapshot.cli.option.DeletedOption;
import io.etcdsnapshot.cli.option.MomentOptions;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.cli.output.OutputFormat;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.read.Download;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.restore.ByHand;
import io.etcdsnapshot.restore.MemberCommand;
import io.etcdsnapshot.store.SummaryJson;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "download",
        header = "Write a snapshot to a plain file, and print the restore command.",
        description = """
                This is the safe first step of a restore by hand, since a server moves its database aside before it checks
                a snapshot. SNAPSHOT is a name, a location, a file's path, or latest for the newest good one. Given a
                member's own snap/db, it makes a snapshot of that. It never overwrites a file, and on a bare machine
                it needs only the store's settings, and --identity for an encrypted copy.
                """,
        footer = {
            "sudo etcd-snapshot download latest --to /root",
            "sudo etcd-snapshot download latest --at 14:00 --to - | ssh backup-host 'cat > snapshot.db'",
            "etcd-snapshot download latest --s3 --s3-bucket backups --s3-folder prod",
            "etcd-snapshot download latest --config stores.yaml --identity key.txt --keys ./keys"
        })
public final class DownloadCommand implements Subcommand {
    @Option(
            names = "--to",
            paramLabel = "PATH",
            description = "A new file, a directory to make one in, or - for stdout. The working directory when absent.")
    @Source(file = InFile.NEVER)
    private String to = "";

    @Option(
            names = "--keys",
            paramLabel = "DIR",
            description = "Also unpack here the token and config, or the PKI, that include-keys stored with it.")
    @Source(file = InFile.NEVER)
    private Optional<Path> keys = Optional.empty();

    @Mixin
    private final StoreOption store = new StoreOption();

    @Mixin
    private final DeletedOption deleted = new DeletedOption();

    @Mixin
    private final ClusterOption cluster = new ClusterOption();

    @Mixin
    private final MomentOptions at = new MomentOptions();

    @Parameters(paramLabel = "SNAPSHOT")
    private List<String> names = List.of();

    @Override
    public StoreChoice stores() {
        return StoreChoice.toRead(deleted);
    }

    @Override
    public Set<Concern> concerns() {
        return Set.of(Concern.SERIES, Concern.FREE_SPACE, Concern.IDENTITY, Concern.TOKEN, Concern.JOURNAL);
    }

    @Override
    public List<String> snapshots() {
        return names;
    }

    @Override
    public Conclusion run(Invocation call) {
        if (names.size() != 1) {
            throw Failure.usage("download takes one snapshot's name, location or path, or latest");
        }
        SnapshotFilter wanted = call.wanted(store, cluster, at);
        return to.equals("-") ? toStdout(wanted, call) : toFile(wanted, call);
    }

    private Conclusion toStdout(SnapshotFilter wanted, Invocation call) {
        if (call.shared().format() != OutputFormat.TABLE) {
            throw Failure.usage("--to - leaves no room on stdout for --output", "leave one of them out");
        } else if (Console.isStdoutATerminal()) {
            throw Failure.usage("--to - would write the snapshot to this terminal", "send stdout to a pipe or a file");
        }
        Download.Result result = call.wiring()
                .download()
                .run(names.getFirst(), wanted, call.console().stdout(), keys);
        call.console().info(written(result, "stdout"));
        tellOfKeys(result, call);
        return Conclusion.of(result.snapshot().unlisted(), true);
    }

    private Conclusion toFile(SnapshotFilter wanted, Invocation call) {
        Path target = call.host().absolute(to);
        if (to.endsWith("/") && !Files.isDirectory(target)) {
            throw Failure.usage(
                    "the directory " + to + " does not exist", "create it, or choose another place with --to");
        }
        Download.Result result = call.wiring().download().run(names.getFirst(), wanted, target, keys);
        Verification.Intact source = result.snapshot().verified();
        Path file = result.file().orElseThrow();
        ByHand byHand = ByHand.of(
                file,
                source,
                call.settings().restorerOf(source.summary().origin(), call.host()),
                call.settings().node().name(),
                call.wiring().probe()::highestKnown);
        call.console().info(written(result, file.toString()));
        tellOfKeys(result, call);
        preparation(byHand, source.todaysTokenHash().isEmpty()).forEach(call.console()::info);
        call.print(() -> byHand.command() + "\n", () -> json(result, file, byHand));
        return Conclusion.of(result.snapshot().unlisted(), true);
    }

    private void tellOfKeys(Download.Result result, Invocation call) {
        keys.ifPresent(directory -> call.console()
                .info("Unpacked the keys into " + directory + ": "
                        + Text.some(result.keyFiles().stream()
                                .map(file -> directory.relativize(file).toString())
                                .toList())
                        + ". A restore by hand needs them in their places first, or the token as --token-file."));
    }

    private static String written(Download.Result result, String where) {
        String state = result.snapshot()
                .verified()
                .summary()
                .state()
                .map(known -> ", revision " + known.revision() + ", " + Text.count(known.keys(), "key"))
                .orElse("");
        return "Verified " + result.snapshot().verified().copy().location() + " and wrote it to " + where + " ("
                + Text.bytes(result.snapshot().size()) + state + ").";
    }

    private static List<String> preparation(ByHand byHand, boolean tokenUnknown) {
        var lines = new ArrayList<String>();
        switch (byHand) {
            case ByHand.NoWay _ ->
                lines.add(
                        "The server's own reset would put the cluster on etcd. To restore it into the datastore that the server is set up for, run:");
            case ByHand.ClusterReset reset -> {
                lines.add(
                        "The server's own reset does not raise the revision. `etcd-snapshot restore` does, and takes the steps for you.");
                lines.add("To restore it, stop " + reset.distro()
                        + " on every server, take any server: line out of this one's config, and run this command"
                        + (tokenUnknown ? ", adding the cluster's --token:" : ":"));
            }
            case ByHand.NewDataDir(var _, var others, var leftOut) -> {
                others.forEach(other -> lines.add(
                        "Member " + other.member() + " needs the same file, and this command: " + other.command()));
                if (!leftOut.isEmpty()) {
                    lines.add("The command makes a cluster without " + String.join(", ", leftOut)
                            + ", so run it on this node only.");
                }
                lines.add(
                        "To restore it, stop etcd, run this command (with etcdctl before etcd 3.5), and put the new directory in the old one's place:");
            }
        }
        return lines;
    }

    private static JsonNode json(Download.Result result, Path file, ByHand byHand) {
        ObjectNode json = Json.object()
                .put("path", file.toString())
                .put("size", result.snapshot().size())
                .put("checksum", result.snapshot().verified().checksum())
                .put("restoreCommand", byHand.command())
                .set("suspect", SummaryJson.of(result.snapshot().suspicions()));
        if (!result.keyFiles().isEmpty()) {
            json.set(
                    "keyFiles",
                    Json.array(result.keyFiles().stream().map(Path::toString).toList()));
        }
        json.set(
                "otherMembers",
                Json.array(
                        byHand instanceof ByHand.NewDataDir members ? members.others() : List.of(),
                        MemberCommand::json));
        return Results.withErrors(
                json.set("source", Results.of(result.snapshot().verified().copy())),
                result.snapshot().unlisted());
    }
}
