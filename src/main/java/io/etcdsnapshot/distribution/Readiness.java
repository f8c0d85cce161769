package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Tells from a k3s or RKE2 data directory whether there is an etcd to ask for a snapshot. It only looks. */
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
        if (wal.isPresent()) {
            // Some releases make db/etcd/name even where etcd will never run.
            requireEmbeddedEtcd(now);
            return Optional.of(wal.get() + " does not exist yet");
        }
        return data.memberName().isEmpty()
                ? Optional.of(etcd.resolve("name") + " is missing or empty")
                : Optional.empty();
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
            throw Failure.of(
                    "this " + distro + " server uses an external datastore (datastore-endpoint)",
                    "back that up with its own tools, or with --distro etcd if it is an etcd");
        } else if (config.isOn("disable-etcd")) {
            throw Failure.of(
                    "this " + distro + " server runs no etcd (disable-etcd)",
                    "take the snapshot on a server that does");
        } else if (isAgent()) {
            throw Failure.of("this node is a " + distro + " agent and runs no etcd", "take the snapshot on a server");
        } else if (!etcdIsComing && exists(data.server().resolve("db/state.db"))) {
            throw Failure.of(
                    "this " + distro + " server keeps its data in SQLite, not etcd",
                    "copy " + data.server().resolve("db") + " instead, or restart it with --cluster-init");
        } else if (!etcdIsComing && hasLongBeenUp(now)) {
            throw Failure.of(
                    "this " + distro + " server has no embedded etcd (there is no database in " + data.etcd() + ")",
                    "it uses an external datastore, or leaves etcd to other servers");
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
