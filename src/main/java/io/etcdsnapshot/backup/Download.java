package io.etcdsnapshot.backup;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.Examination;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.local.Headroom;
import io.etcdsnapshot.store.local.StagedFile;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The safe first step of a restore: a verified, decoded copy, out of the reach of pruning. */
public final class Download {
    /**
     * What was written, and the copy that it came from.
     *
     * @param suspicions its own, or else its twin's
     * @param file absent if it went to a stream, or has no name yet
     * @param unlisted stores that could not be listed, and so may hold something newer
     */
    public record Result(
            Verification.Intact source, List<Suspicion> suspicions, Optional<Path> file, List<Failure> unlisted) {
        public long size() {
            return source.summary().fingerprint().database().size() + Checksum.LENGTH;
        }
    }

    /** A copy that has been decoded into a file, which nobody sees until it is published. */
    public record Staged(Result result, List<Caution.PassedOver> passedOver, StagedFile file) implements AutoCloseable {
        @Override
        public void close() {
            file.close();
        }
    }

    private record InFile(Verification verification, StagedFile file, Path target) implements Opener.Reading {
        @Override
        public void close() {
            file.close();
        }
    }

    private record Checked(Verification verification, Store store) implements Opener.Reading {
        @Override
        public void close() {}
    }

    private final Finder finder;
    private final CopyChecker checker;
    private final Node node;
    private final Headroom headroom;
    private final Reporter reporter;

    public Download(Finder finder, CopyChecker checker, Node node, Headroom headroom, Reporter reporter) {
        this.finder = finder;
        this.checker = checker;
        this.node = node;
        this.headroom = headroom;
        this.reporter = reporter;
    }

    /**
     * Fetches the copy that the argument means.
     *
     * @param to a new file, or a directory to make one in
     */
    public Result run(String argument, Wanted wanted, Path to) {
        node.requireOutsideEtcd("--to", to);
        if (node.isInSnapshotDir(to)) {
            throw Failure.usage(
                    to + " is in the snapshot directory, where a server would take the file for a snapshot",
                    "choose another place with --to");
        }
        Finder.Search search = finder.search(List.of(argument), wanted);
        var opener = new Opener(search, reporter);
        try (InFile read = opener.open(search.operands().getFirst(), found -> fetch(found, to))) {
            Verification.Intact intact = requireIntact(read.verification());
            if (!read.file().publish()) {
                throw taken(read.target());
            }
            return result(intact, Optional.of(read.target()), search, opener);
        }
    }

    /** Fetches the copy that the argument means onto the disk that holds a directory, and leaves no trace there. */
    public Staged stage(String argument, Wanted wanted, Path directory) {
        Finder.Search search = finder.search(List.of(argument), wanted);
        Path target = directory.resolve("snapshot-" + ProcessHandle.current().pid());
        var opener = new Opener(search, reporter);
        InFile read = opener.open(search.operands().getFirst(), found -> decode(found, target));
        try {
            return new Staged(
                    result(requireIntact(read.verification()), Optional.empty(), search, opener),
                    opener.passedOver(),
                    read.file());
        } catch (RuntimeException e) {
            read.close();
            throw e;
        }
    }

    /** What a stream has been given cannot be taken back, so the copy is read twice: to check it, and to send it. */
    public Result run(String argument, Wanted wanted, OutputStream to) {
        Finder.Search search = finder.search(List.of(argument), wanted);
        var opener = new Opener(search, reporter);
        Checked checked = opener.open(
                search.operands().getFirst(),
                found -> new Checked(checker.verify(found.store(), found.copy(), Database.Depth.PAGES), found.store()));
        Examination pages = checked.verification() instanceof Verification.Unsealed unsealed
                ? unsealed.examination()
                : requireIntact(checked.verification()).examination();
        Verification sent =
                checker.decode(checked.store(), checked.verification().copy(), to, () -> pages);
        return result(requireIntact(sent), Optional.empty(), search, opener);
    }

    private static Verification.Intact requireIntact(Verification verification) {
        return switch (verification) {
            case Verification.Intact intact -> intact;
            case Verification.Unreadable(var _, var cause) -> throw cause;
            case Verification.Damaged _, Verification.Unsealed _ ->
                throw Failure.of(verification.copy().location() + " changed while it was being read", "try again");
        };
    }

    private Result result(Verification.Intact source, Optional<Path> file, Finder.Search search, Opener opener) {
        if (CopyChecker.wasSealed(source)) {
            reporter.report(
                    new BackupEvent.Rescued(source.copy(), source.summary().state()));
        }
        List<Suspicion> suspicions = opener.suspicions(source);
        if (!suspicions.isEmpty()) {
            reporter.report(new Caution.TakenThoughSuspect(source.copy(), suspicions));
        } else if (source.summary().state().filter(state -> state.keys() == 0).isPresent()) {
            reporter.report(new Caution.Empty(source.copy().location()));
        }
        checker.warnOf(source);
        boolean latest = search.operands().getFirst() instanceof SnapshotOperand.Latest;
        return new Result(source, suspicions, file, latest ? search.unlisted() : List.of());
    }

    private InFile fetch(Finder.Found found, Path to) {
        Path target = Files.isDirectory(to) ? to.resolve(found.copy().name().stem()) : to;
        if (Files.exists(target, NOFOLLOW_LINKS)) {
            throw taken(target);
        } else if (target.toString().endsWith(Suffix.ZIP.text())) {
            throw Failure.usage(
                    "a server would try to unzip a file named " + target, "choose a name without .zip for --to");
        }
        return decode(found, target);
    }

    private InFile decode(Finder.Found found, Path target) {
        Copy copy = found.copy();
        var file = StagedFile.create(target, copy.size(), headroom);
        try {
            headroom.require(requireNonNull(target.getParent()), copy.size());
            return new InFile(checker.decode(found.store(), copy, file), file, target);
        } catch (RuntimeException e) {
            file.close();
            throw e;
        }
    }

    private static Failure taken(Path target) {
        return Failure.usage(target + " exists already", "remove it, or choose another place with --to");
    }
}
