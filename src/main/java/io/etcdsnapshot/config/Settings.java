package io.etcdsnapshot.config;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.distribution.Distribution;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.GivenPaths;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.distribution.PlainEtcd;
import io.etcdsnapshot.distribution.ServerConfig;
import io.etcdsnapshot.kube.Kubeconfig;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.TokenHash;
import io.etcdsnapshot.store.StoreFormat;
import io.etcdsnapshot.store.s3.S3Settings;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What every command is configured with, resolved once.
 *
 * @param nodeName with where it was found
 * @param s3 empty if S3 is off
 * @param named the other stores, in the order of the config
 * @param records false under {@code --no-records}
 * @param token the server token, if the operator gave it
 * @param givenJournalDir if it is not in its usual place
 * @param waitLimit how long to wait for the lock, or for a starting server
 */
public record Settings(
        Node node,
        Setting nodeName,
        GivenPaths paths,
        ServerConfig config,
        EtcdSettings etcd,
        Optional<S3> s3,
        List<NamedStore> named,
        Kubeconfig kubeconfig,
        boolean records,
        Optional<Secret> token,
        Duration waitLimit,
        Headroom headroom,
        List<Path> identityFiles,
        Optional<Path> givenJournalDir) {
    /**
     * How to reach the bucket.
     *
     * @param secret the Secret that supplies the settings instead
     */
    public record S3(S3Settings settings, Optional<String> secret, StoreFormat terms) {}

    /** Whether this machine has no etcd, no directory and no bucket to work with. */
    public boolean hasNoStore() {
        return !hasRemoteStores()
                && node.snapshotDir().isDefault()
                && Files.notExists(node.snapshotDir().path())
                && givenJournalDir.isEmpty()
                && etcd.hasNoAddress();
    }

    private boolean hasRemoteStores() {
        return s3.isPresent() || !named.isEmpty();
    }

    /** Whether it has other stores, but nothing that shows a cluster, and has never saved one. */
    public boolean hasOnlyRemoteStores() {
        // Whoever deletes a copy in another store keeps that store's marker here.
        String[] held = node.snapshotDir().path().toFile().list();
        return node.distribution() instanceof PlainEtcd plain
                && plain.assumed()
                && hasRemoteStores()
                && node.snapshotDir().isDefault()
                && (held == null
                        ? Files.notExists(node.snapshotDir().path())
                        : List.of(held).equals(List.of(Node.STORE_NOTES)));
    }

    /** As {@link #hasOnlyRemoteStores}, and it has been told of no etcd and no journal either. */
    public boolean onlyWatches() {
        return hasOnlyRemoteStores() && givenJournalDir.isEmpty() && etcd.hasNoAddress();
    }

    public Path journalDir() {
        return givenJournalDir.orElseGet(() -> node.distribution().journalDir(node.snapshotDir()));
    }

    /** Refuses a place in which a journal would be in the way of etcd, of a server or of a save. */
    public void requirePlaceForJournal() {
        Path directory = node.requireOutsideEtcd("--journal-dir", journalDir());
        boolean isUsual = directory.equals(node.distribution().journalDir(node.snapshotDir()))
                && !node.distro().isRancher();
        if ((node.isInSnapshotDir(directory) && !isUsual)
                || Trees.real(directory).equals(Trees.real(node.lockTarget()))) {
            throw Failure.usage(
                    "the journal cannot lie in " + directory
                            + ", which is the data directory or is in the snapshot directory",
                    "give it a directory of its own with --journal-dir");
        } else if (givenJournalDir.isEmpty()) {
            node.distribution().requireDataDir();
        } else if (!Files.isDirectory(directory)) {
            throw Failure.usage(
                    "--journal-dir " + directory + " is no directory", "create it, or mount the disk that holds it");
        }
    }

    /** It is worked out each time, because a starting server has not written its kubeconfig yet. */
    public RecordKeeping recordKeeping() {
        if (!records) {
            return RecordKeeping.TURNED_OFF;
        } else if (kubeconfig.find().isEmpty()) {
            return RecordKeeping.NO_KUBECONFIG;
        }
        return etcd.sqlite().isPresent() ? RecordKeeping.UNKNOWN_TO_SERVER : RecordKeeping.ON;
    }

    /** The hash of today's server token, or empty if it is unknown. */
    public String tokenHash(Reporter reporter) {
        return token.or(() -> node.distribution().token(reporter))
                .or(() -> configuredToken(reporter))
                .map(TokenHash::of)
                .orElse("");
    }

    /** Every server token that this node knows. An old snapshot may need another than today's. */
    public List<Secret> tokens(Reporter reporter) {
        return Stream.of(token, node.distribution().token(reporter), configuredToken(reporter))
                .flatMap(Optional::stream)
                .toList();
    }

    /** A machine that is about to be restored has the token only in its config. */
    private Optional<Secret> configuredToken(Reporter reporter) {
        return reporter.attempt("the token in the config", () -> config.last(List.of("token")))
                .flatMap(found -> found)
                .map(Setting::value)
                .filter(not(String::isEmpty))
                .map(Secret::new);
    }

    /** What would restore a snapshot here. On a bare machine, the copy's own marks tell what took it. */
    public Distribution restorerOf(Origin origin, Host host) {
        if (node.distribution() instanceof PlainEtcd plain && plain.assumed()) {
            return Distribution.of(Distro.byId(origin.distro()).orElse(Distro.ETCD), paths, config, host);
        }
        return node.distribution();
    }
}
