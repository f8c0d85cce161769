package io.etcdsnapshot.distribution;

import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells from a k3s or RKE2 data directory whether there is a datastore to ask for a snapshot. It only looks. */
record Readiness(Distro distro, DataDir data, ServerConfig config) {
    /** See {@link Distribution#missingForEtcd}. */
    Optional<String> missing(Instant now) {
        Path etcd = data.etcd();
        if (exists(etcd.resolve("tombstone"))) {
            throw Failure.of(
                    "this node was removed from the etcd cluster (" + etcd.resolve("tombstone") + " exists)",
                    "take the snapshot on another server");
        }
        Optional<Path> wal = missingWal();
        if (isOnSqlite()) {
            return Optional.empty();
        } else if (wal.isPresent()) {
            // Some releases make db/etcd/name even where etcd will never run.
            requireEmbeddedEtcd(now);
            return Optional.of(wal.get() + " does not exist yet");
        }
        return data.memberName().isEmpty()
                ? Optional.of(etcd.resolve("name") + " is missing or empty")
                : Optional.empty();
    }

    /** With {@code cluster-init} in the config it still is, until the server's next start. */
    boolean isOnSqlite() {
        return distro == Distro.K3S
                && Files.exists(data.sqlite().database())
                && !config.isSet("datastore-endpoint")
                && !config.isSet("server")
                && !config.isOn("disable-etcd")
                && missingWal().isPresent()
                && !hasEtcdSucceededIt();
    }

    /** A reset leaves the SQLite file where it is, and while the next one runs there is no etcd either. */
    private boolean hasEtcdSucceededIt() {
        long written = data.sqlite().lastWritten().toEpochMilli();
        return Stream.of(requireNonNullElse(Trees.parent(data.etcd()).toFile().list(), new String[0]))
                .filter(name -> name.equals("etcd") || name.startsWith("etcd-old-"))
                .anyMatch(name -> data.etcd()
                                .resolveSibling(name)
                                .resolve("member")
                                .toFile()
                                .lastModified()
                        > written);
    }

    static Failure external(Distro distro) {
        return Failure.of(
                "this " + distro + " server uses an external datastore (datastore-endpoint)",
                "back that up with its own tools, or with --distro etcd if it is an etcd");
    }

    static Failure withoutEtcd(Distro distro) {
        return Failure.of(
                "this " + distro + " server runs no etcd (disable-etcd)", "take the snapshot on a server that does");
    }

    /** etcd's config has its own paths, which are not ours if either of us runs in a container. */
    private Optional<Path> missingWal() {
        if (exists(data.etcd().resolve("member/wal"))) {
            return Optional.empty();
        }
        Path member = data.member();
        Optional<Path> separate = data.separateWal();
        Path wal = separate.orElse(member.resolve("wal"));
        return exists(wal) || (separate.isPresent() && exists(member.resolve("snap/db")))
                ? Optional.empty()
                : Optional.of(wal);
    }

    private void requireEmbeddedEtcd(Instant now) {
        boolean etcdIsComing = distro == Distro.RKE2 || config.isOn("cluster-init") || config.isSet("server");
        if (config.isSet("datastore-endpoint")) {
            throw external(distro);
        } else if (config.isOn("disable-etcd")) {
            throw withoutEtcd(distro);
        } else if (isAgent()) {
            throw Failure.of("this node is a " + distro + " agent and runs no etcd", "take the snapshot on a server");
        } else if (!etcdIsComing && !data.sqlite().exists() && data.sqlite().hasLog()) {
            throw Failure.of(
                    data.sqlite() + " is gone, and only its log is left",
                    "bring the cluster back with `etcd-snapshot restore latest`");
        } else if (!etcdIsComing && hasLongBeenUp(now)) {
            throw Failure.of(
                    "this " + distro + " server has no embedded etcd (there is no database in " + data.etcd() + ")",
                    "it uses an external datastore, leaves etcd to other servers, or has lost its data");
        }
    }

    private boolean isAgent() {
        // An air-gapped server has agent/images before its first start.
        boolean onlyImages = exists(data.path().resolve("agent/images")) && !exists(data.kubeletCertificate());
        return !exists(data.server()) && exists(data.path().resolve("agent")) && !onlyImages;
    }

    /** A server that is going to run etcd fills its directory within moments of making it, or its certificates. */
    private boolean hasLongBeenUp(Instant now) {
        Path made = exists(data.etcd()) ? data.etcd() : data.etcdTls("server-ca.crt");
        try {
            return Files.getLastModifiedTime(made).toInstant().isBefore(now.minus(Duration.ofMinutes(15)));
        } catch (NoSuchFileException e) {
            return false;
        } catch (IOException e) {
            throw Failure.cannot("read", made, e);
        }
    }

    /** Unlike {@link Files#exists}, it does not take a missing sudo for a missing file. */
    private static boolean exists(Path path) {
        try {
            Files.readAttributes(path, BasicFileAttributes.class);
            return true;
        } catch (NoSuchFileException e) {
            return false;
        } catch (IOException e) {
            throw Failure.cannot("read", path, e);
        }
    }
}
