package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Log;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.distribution.DataDir;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.etcd.Etcd;
import io.etcdsnapshot.kube.ClusterNode;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.records.Cluster;
import io.etcdsnapshot.records.S3ConfigSecret;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.snapshot.TokenHash;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.local.LocalStore;
import io.etcdsnapshot.store.s3.S3Store;
import io.etcdsnapshot.store.s3.UploadNotes;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * The stores and clients of one command. Each client is built only when it is first asked for, and on a thread of
 * its own, so that they start side by side.
 */
public final class Resources implements AutoCloseable {
    /** A bucket, and the retention that came with it from a Secret. */
    record Remote(S3Store store, Optional<Integer> retention) {}

    /**
     * What the API server adds to a snapshot. It is all optional: a backup needs only etcd and a disk.
     *
     * @param trouble why some of it is missing
     */
    record ClusterFacts(
            String id, Map<String, String> extraMetadata, List<ClusterNode> nodes, Optional<Failure> trouble) {}

    private final Settings settings;
    private final Log log;
    private final LocalStore local;
    private final Lazy<Cluster> cluster = new Lazy<>(this::connect);
    private final Lazy<ClusterFacts> facts = new Lazy<>(this::askCluster);
    private final Lazy<Remote> remote = new Lazy<>(this::openBucket);

    public Resources(Settings settings, Log log) {
        this.settings = settings;
        this.log = log;
        this.local = new LocalStore(settings.node().snapshotDir());
    }

    public Settings settings() {
        return settings;
    }

    public Node node() {
        return settings.node();
    }

    public Log log() {
        return log;
    }

    public Clock clock() {
        return settings.host().clock();
    }

    public LocalStore local() {
        return local;
    }

    public boolean usesS3() {
        return settings.s3().isPresent();
    }

    /** The stores that are on. */
    public List<Storage> storages() {
        return usesS3() ? List.of(Storage.LOCAL, Storage.S3) : List.of(Storage.LOCAL);
    }

    public Store store(Storage storage) {
        return storage == Storage.LOCAL ? local : s3();
    }

    public S3Store s3() {
        return remote.get().store();
    }

    /** The policy for one store, with the counts that only the cluster knows: the server's own, and the Secret's. */
    Policy completed(Policy policy, Storage storage) {
        return storage == Storage.S3
                ? policy.withS3Count(Attempt.of(remote::get).value().flatMap(Remote::retention))
                : policy.withDefaultCount(facts().nodes().stream()
                        .filter(self -> self.name().equals(node().name()))
                        .findFirst()
                        .flatMap(ClusterNode::retention));
    }

    private Remote openBucket() {
        Settings.S3 s3 = settings.s3().orElseThrow(() -> Failure.usage("S3 is off", "add --s3 and its options"));
        if (s3.secret().isEmpty()) {
            return new Remote(new S3Store(s3.settings(), settings.host(), log), Optional.empty());
        }
        String name = s3.secret().get();
        Cluster source = Attempt.of(cluster::get)
                .value()
                .orElseThrow(() -> Failure.of(
                        "the S3 settings in the Secret " + name + " cannot be read without a kubeconfig",
                        "give --kubeconfig, or the --s3 options themselves"));
        S3ConfigSecret secret = S3ConfigSecret.read(source, name, s3.settings(), log);
        return new Remote(new S3Store(secret.settings(), settings.host(), log), secret.retention());
    }

    /** Whether there is a cluster whose records we keep. A server that has not written its kubeconfig is none. */
    public boolean keepsRecords() {
        return settings.records() && kubeconfig().isPresent();
    }

    private Optional<Path> kubeconfig() {
        return settings.kubeconfig()
                .or(() -> node().server().map(DataDir::kubeconfig).filter(file -> !Files.notExists(file)));
    }

    public Cluster cluster() {
        return cluster.get();
    }

    private Cluster connect() {
        return new Cluster(
                kubeconfig()
                        .orElseThrow(() -> Failure.of(
                                "there is no kubeconfig"
                                        + node().server()
                                                .map(data -> " at " + data.kubeconfig())
                                                .orElse(""),
                                "name one with --kubeconfig")),
                node().distro());
    }

    ClusterFacts facts() {
        return keepsRecords() ? facts.get() : new ClusterFacts("", Map.of(), List.of(), Optional.empty());
    }

    private ClusterFacts askCluster() {
        Attempt<Map<String, String>> metadata = Attempt.of(() -> cluster().extraMetadata());
        Attempt<String> id = Attempt.of(() -> usesS3() ? cluster().id() : "");
        Attempt<List<ClusterNode>> nodes = Attempt.of(() -> cluster().nodes());
        return new ClusterFacts(
                id.value().orElse(""),
                metadata.value().orElse(Map.of()),
                nodes.value().orElse(List.of()),
                metadata.failure().or(id::failure));
    }

    /** Starts the clients that a change will need. */
    void warmUp() {
        if (keepsRecords()) {
            facts.start();
        }
        if (usesS3()) {
            remote.start();
        }
    }

    /** The hash of today's server token, or empty if it is unknown. */
    public String tokenHash() {
        return settings.token()
                .or(() -> node().server()
                        .flatMap(data -> Attempt.of(() -> SmallFiles.text(data.tokenFile()))
                                .value())
                        .flatMap(text -> text)
                        .map(Secret::new))
                // A machine that is about to be restored has the token only in its config.
                .or(() -> Attempt.of(() -> node().config().last(List.of("token")))
                        .value()
                        .flatMap(found -> found)
                        .map(Setting::value)
                        .filter(token -> !token.isEmpty())
                        .map(Secret::new))
                .map(TokenHash::of)
                .orElse("");
    }

    Origin origin(String tokenHash) {
        return new Origin(node().distro().id(), node().name(), facts().id(), tokenHash);
    }

    public <T> T askEtcd(Function<Etcd, T> question) {
        return Etcd.use(settings.etcd().get(), log, question);
    }

    UploadNotes uploadNotes() {
        return s3().notesIn(node().uploadNotes(), node().name());
    }

    @Override
    public void close() {
        facts.close();
        remote.close();
        cluster.close();
    }
}
