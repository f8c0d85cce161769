package io.etcdsnapshot.restore;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.os.Access;
import io.etcdsnapshot.os.OpenFiles;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.Program;
import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A server's own reset. It renames {@code db/etcd} as it sees fit, so the old directory is known by its inode. */
record Reset(RestoreProgress note, Path work, Runnable command) implements Step {
    /** Runs the server with the umask that systemd would give it. Under sudo's, etcd's own user could not read the result. */
    static void run(Program reset, Path work, Duration limit) {
        Path log = WorkDirectory.resetLog(work);
        var words = new ArrayList<>(List.of(
                "/bin/sh",
                "-c",
                "umask 022; : >\"$0\"; exec \"$@\" <\"$0\"",
                WorkDirectory.resetMarker(work).toString()));
        words.addAll(reset.words());
        var program = new Program(words, reset.environment());
        int code;
        try {
            code = program.await(program.start(work, log), limit);
        } catch (Failure e) {
            throw e.within("the server's reset failed");
        }
        if (code != 0) {
            throw Failure.of("the server's reset failed with exit code " + code);
        }
    }

    /** Ends one that has outlived the restore that started it. */
    static void endAny(Path work) {
        for (ProcessHandle process : OpenFiles.holders(List.of(WorkDirectory.resetMarker(work)))) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
    }

    /** Zero if there is no such file. */
    static long inodeOf(Path path) {
        try {
            return Trees.exists(path) ? (long) Files.getAttribute(path, "unix:ino", NOFOLLOW_LINKS) : 0;
        } catch (IOException e) {
            throw Failure.cannot("read", path, e);
        }
    }

    @Override
    public void apply() throws IOException {
        // A server moves its data aside before it looks for the file.
        if (!Files.exists(WorkDirectory.snapshot(work))) {
            throw new NoSuchFileException(WorkDirectory.snapshot(work).toString());
        }
        EtcdDataDir site = note.site();
        // It says that the member was removed. The reset would refuse, for want of a server to join.
        Step.displace(tombstone(site.dataDir()), tombstone(work), work.resolve("tombstone-earlier"));
        Path log = WorkDirectory.resetLog(work);
        Step.moveAway(log, work.resolve("reset-earlier.log"));
        command.run();
        if (inodeOf(site.dataDir()) == note.oldInode() || site.revision() < note.revision()) {
            throw Failure.of(
                    "the server's reset reported success, but " + site.dataDir() + " does not hold the snapshot");
        } else if (site.revision() == note.revision() && !hasClosingLine(log)) {
            // RKE2 exits with 0 whenever it is asked to shut down, even before it has restored the certificates.
            throw Failure.of("the server's reset ended without an error, but before it had finished");
        }
        Optional<Path> old = oldData();
        if (old.isPresent()) {
            Access.of(old.get(), old.get().resolve("member/snap/db")).applyTo(site.dataDir());
        }
    }

    static Path flagOf(EtcdDataDir site) {
        return site.dataDir().resolveSibling("reset-flag");
    }

    private static Path tombstone(Path directory) {
        return directory.resolve("tombstone");
    }

    private static boolean hasClosingLine(Path log) throws IOException {
        try (Stream<String> lines = Files.lines(log, ISO_8859_1)) {
            return lines.anyMatch(line -> line.contains("has been reset, restart without --cluster-reset"));
        }
    }

    @Override
    public void undo() throws IOException {
        Path live = note.site().dataDir();
        if (inodeOf(live) != note.oldInode()) {
            Optional<Path> old = oldData();
            if (old.isEmpty() && note.oldInode() != 0) {
                throw Failure.of("the directory that was " + live + " is no longer beside it");
            }
            Step.moveAway(live, work.resolve("etcd-later"));
            if (old.isPresent()) {
                Trees.move(old.get(), live);
            }
        }
        Step.displace(tombstone(work), tombstone(live), work.resolve("tombstone-later"));
        Files.deleteIfExists(flagOf(note.site()));
        // RKE2's pods have outlived the service, and would go on with the snapshot's certificates.
        if (Files.exists(note.lockTarget().resolve("agent/pod-manifests/etcd.yaml"))) {
            PrivateFiles.replace(note.lockTarget().resolve("force-restart"), new byte[0], "rw-------");
        }
    }

    @Override
    public Optional<Path> oldData() throws IOException {
        return oldDataOf(note);
    }

    static Optional<Path> oldDataOf(RestoreProgress note) throws IOException {
        Path live = note.site().dataDir();
        for (Path sibling : Trees.entries(Trees.parent(live))) {
            if (sibling.toString().startsWith(live + "-old-") && inodeOf(sibling) == note.oldInode()) {
                return Optional.of(sibling);
            }
        }
        return Optional.empty();
    }
}
