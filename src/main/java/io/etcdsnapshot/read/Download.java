package io.etcdsnapshot.read;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.PageCheck;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suffix;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The safe first step of a restore by hand: a verified, decoded copy, out of the reach of pruning. */
public record Download(Opener opener, Node node) {
    /**
     * What was written.
     *
     * @param snapshot closed by now
     * @param file absent if it went to a stream
     * @param keyFiles those that were unpacked
     */
    public record Result(OpenSnapshot snapshot, Optional<Path> file, List<Path> keyFiles) {}

    /**
     * Fetches the copy that the argument means.
     *
     * @param to a new file, or a directory to make one in
     * @param keysTo a directory for the keys that were stored with it
     */
    public Result run(String argument, SnapshotFilter wanted, Path to, Optional<Path> keysTo) {
        keysTo.ifPresent(this::requireFitForKeys);
        node.requireOutsideEtcd("--to", to);
        if (node.isInSnapshotDir(to)) {
            throw Failure.usage(
                    to + " is in the snapshot directory, where a server would take the file for a snapshot",
                    "choose another place with --to");
        }
        try (OpenSnapshot snapshot = opener.open(
                argument,
                wanted,
                "restored",
                candidate -> opener.in(Trees.parent(requireFit(targetOf(candidate.copy(), to))), candidate))) {
            Supplier<List<Path>> unpack = keysFor(keysTo, snapshot);
            // A moment's name is known only now.
            Path target = targetOf(snapshot.verified().copy(), to);
            if (!snapshot.file().publishAs(target)) {
                throw taken(target);
            }
            opener.warnBeforeARestore(snapshot.verified());
            return new Result(snapshot, Optional.of(target), unpack.get());
        }
    }

    /** What a stream has been given cannot be taken back. So a copy that is in no scratch file is read twice: to check it, and to send it. */
    public Result run(String argument, SnapshotFilter wanted, OutputStream to, Optional<Path> keysTo) {
        keysTo.ifPresent(this::requireFitForKeys);
        var read = new ArrayList<StoredCopy>();
        try (OpenSnapshot snapshot = opener.open(argument, wanted, "restored", candidate -> {
            read.add(candidate.source());
            return ReadableCopy.anywhere(candidate, opener.checker(), _ -> {});
        })) {
            Supplier<List<Path>> unpack = keysFor(keysTo, snapshot);
            Optional<ScratchFile> scratch = snapshot.content().scratch();
            scratch.ifPresent(file -> file.copyTo(to));
            opener.warnBeforeARestore(
                    scratch.isPresent() ? snapshot.verified() : send(read.getLast(), snapshot.verified(), to));
            return new Result(snapshot, Optional.empty(), unpack.get());
        }
    }

    private Verification.Intact send(StoredCopy copy, Verification.Intact checked, OutputStream to) {
        PageReport pages = checked.pageReport().equals(ReadableCopy.VOUCHED_FOR)
                ? PageCheck.of(copy.file().orElseThrow(), true, Database.Depth.PAGES)
                : checked.pageReport();
        return switch (opener.checker().decode(copy, to, () -> pages)) {
            case Verification.Intact sent when sent.checksum().equals(checked.checksum()) -> sent;
            case Verification.Unreadable(var _, var cause) -> throw cause;
            case Verification _ -> throw Failure.of(copy + " changed while it was being read", "try again");
        };
    }

    private void requireFitForKeys(Path directory) {
        node.requireOutsideEtcd("--keys", directory);
        if (node.isInSnapshotDir(directory) || (Files.exists(directory) && !Files.isDirectory(directory))) {
            throw Failure.usage(
                    directory + " is a file, or lies in the snapshot directory",
                    "choose another directory with --keys");
        }
    }

    /** Opens the keys now, so that nothing is written if they cannot be had, and returns a way to unpack them. */
    private static Supplier<List<Path>> keysFor(Optional<Path> directory, OpenSnapshot snapshot) {
        if (directory.isEmpty()) {
            return List::of;
        }
        KeyBundle keys = snapshot.keys()
                .get()
                .orElseThrow(() -> Failure.of(
                        "no keys were stored with "
                                + snapshot.verified().copy().name().stem(),
                        "leave --keys out, or choose a copy in a store that has include-keys"));
        var target = new KeysDirectory(directory.get());
        target.requireRoomFor(keys);
        return () -> target.unpack(keys);
    }

    private static Path targetOf(Copy copy, Path to) {
        // Under that name, someone would take it for a file that k3s can start on.
        String name = copy.name().stem().equals("state.db")
                ? "state.snapshot"
                : copy.name().stem();
        return Files.isDirectory(to) ? to.resolve(name) : to;
    }

    private static Path requireFit(Path target) {
        if (Files.exists(target, NOFOLLOW_LINKS)) {
            throw taken(target);
        } else if (target.toString().endsWith(Suffix.ZIP.text())) {
            throw Failure.usage(
                    "a server would try to unzip a file named " + target, "choose a name without .zip for --to");
        } else if (!SnapshotName.parse(String.valueOf(target.getFileName()))
                .suffixes()
                .isEmpty()) {
            throw Failure.usage(
                    target + " would be a plain snapshot, whatever its name says",
                    "choose a name without .zst, .gz or .age for --to");
        }
        return target;
    }

    private static Failure taken(Path target) {
        return Failure.usage(target + " exists already", "remove it, or choose another place with --to");
    }
}
