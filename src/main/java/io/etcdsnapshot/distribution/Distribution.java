package io.etcdsnapshot.distribution;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.kine.SqliteFiles;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.local.SnapshotDir;
import io.etcdsnapshot.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** What runs etcd on this node, and so where things are. It only ever reads. */
public sealed interface Distribution permits RancherServer, Kubeadm, PlainEtcd {
    static Distribution of(Distro distro, GivenPaths given, ServerConfig config, Host host) {
        return switch (distro) {
            case K3S, RKE2 ->
                new RancherServer(
                        distro,
                        new DataDir(given.dataDir().orElseGet(() -> RancherServer.defaultDataDir(distro, host))),
                        given,
                        config,
                        host);
            case KUBEADM -> Kubeadm.of(given, host);
            case ETCD -> PlainEtcd.of(given, host);
        };
    }

    Distro distro();

    /** The server's data directory on k3s and RKE2, and etcd's own elsewhere. It is not always known. */
    Optional<Path> dataDir();

    /** Refuses if a data directory that has to be there is not. */
    default void requireDataDir() {}

    /** The directory that holds etcd's {@code member}. */
    default Optional<Path> etcdDataDir() {
        return dataDir().map(Trees::real);
    }

    /** How it is restored. */
    RestoreTarget restoreTarget(RestoreTarget.Options options, Host host, Reporter reporter);

    /** The command by which it restores a plain snapshot file itself, if it has one. */
    default Optional<List<String>> resetCommand(Path snapshot) {
        return Optional.empty();
    }

    /** The member that this node is set up to be, where that does not change with each restore. */
    default Optional<KubeadmManifest.Identity> identity() {
        return Optional.empty();
    }

    /** The directories under which we never write, create or lock anything. */
    default List<Path> etcdDirs() {
        return dataDir().map(data -> data.resolve("member")).stream().toList();
    }

    default SnapshotDir snapshotDir(Optional<String> configured, Host host) {
        Path standard = host.system("/var/lib/etcd-snapshot/snapshots");
        Path path = configured.map(host::absolute).orElse(standard);
        return new SnapshotDir(path, path.toString(), path.equals(standard));
    }

    /** The directory whose lock a command holds while it changes anything. */
    default Path lockTarget(SnapshotDir snapshots) {
        return dataDir().filter(not(Files::notExists)).orElse(snapshots.path());
    }

    /** Where unfinished uploads are noted. */
    default Path uploadNotes(SnapshotDir snapshots) {
        return snapshots.path();
    }

    /** Where this node keeps the markers of the other stores, and its locks on them. */
    default Path storeNotes(SnapshotDir snapshots) {
        return uploadNotes(snapshots);
    }

    /** Where the journal lies unless it is given a place. */
    default Path journalDir(SnapshotDir snapshots) {
        return snapshots.path().resolve(JournalFolder.NAME);
    }

    /** Where it writes a kubeconfig that we may use without being told to. */
    default Optional<Path> kubeconfig() {
        return Optional.empty();
    }

    /** Where it leaves a kubeconfig for its administrator. */
    default Optional<Path> administratorsKubeconfig() {
        return Optional.empty();
    }

    /** The file with the keys by which this node's API server encrypts Secrets, if it does. */
    default Optional<Path> encryptionConfig() {
        return Optional.empty();
    }

    /** The {@code --etcd-servers-overrides} of this node's API server. */
    default Optional<String> etcdOverrides() {
        return Optional.empty();
    }

    /** What is wrong if the API server keeps more than Events in another etcd. Those are not missed after a restore. */
    default Optional<String> objectsElsewhere() {
        List<String> resources = Text.commaSeparated(etcdOverrides().orElse("")).stream()
                .map(override -> override.replaceFirst("#.*", ""))
                .filter(resource -> !resource.matches("(events\\.k8s\\.io)?/events"))
                .toList();
        return resources.isEmpty()
                ? Optional.empty()
                : Optional.of("the API server keeps " + Text.some(resources)
                        + " in another etcd, by --etcd-servers-overrides, so this one's snapshots lack them;"
                        + " save that etcd too, with its --endpoints and a --name of its own");
    }

    /** The token that a restore of today's snapshots would need. */
    default Optional<Secret> token(Reporter reporter) {
        return Optional.empty();
    }

    /**
     * This node's etcd, as it is set up now.
     *
     * @param required whether there is no other way to etcd, so that finding none is a failure
     */
    Optional<LocalEtcd> discoverEtcd(boolean required);

    /** The {@code --quota-backend-bytes} of this node's etcd, which is empty if that has none. It is absent if we cannot tell. */
    default Optional<String> etcdQuota() {
        return Optional.empty();
    }

    /** Present if the server keeps its data there, and so has no etcd. That can change at any of its starts. */
    default Optional<SqliteFiles> sqlite() {
        return Optional.empty();
    }

    /** Refuses if the server's service names a datastore that is not on this node, whatever files an earlier one has left. */
    default void requireOwnDatastore(Reporter reporter) {}

    /** The etcd that this node's API server uses, where that is all that we know of one. */
    default Optional<ExternalEtcd> external() {
        return Optional.empty();
    }

    /** The server, if it runs in another network namespace than we do. */
    default Optional<Rootless> rootless() {
        return Optional.empty();
    }

    /**
     * What a starting server has yet to make, or empty once there is an etcd to ask.
     *
     * @throws Failure if waiting would not help
     */
    default Optional<String> missingForEtcd(Instant now) {
        return Optional.empty();
    }
}
