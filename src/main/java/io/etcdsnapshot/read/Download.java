package io.etcdsnapshot.read;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** The safe first step of a restore: a verified, decoded copy, out of the reach of pruning. */
public final class Download {
    /**
     * What was written, and the copy that it came from.
     *
     * @param suspicions its own, or else its twin's
     * @param file absent if it went to a stream, or has no name yet
     * @param unlisted stores that could not be listed, and so may hold something newer
     * @param keyFiles those that were unpacked
     * @param built whether it was built from a journal, so that no store has it
     */
    public record Result(
            Verification.Intact source,
            List<Suspicion> suspicions,
            Optional<Path> file,
            List<Failure> unlisted,
            List<Path> keyFiles,
            boolean built) {
        public long size() {
            return source.summary().fingerprint().database().size() + Checksum.LENGTH;
        }
    }

    /**
     * A copy that has been decoded into a file, which nobody sees until it is published.
     *
     * @param keys those that were stored with the snapshot, if an identity opens them
     */
    public record Staged(Result result, List<PassedOver> passedOver, ScratchFile file, Optional<KeyBundle> keys)
            implements AutoCloseable {
        /** For reading at random. Closing what it returns leaves this open. */
        public OpenSnapshot open() {
            Copy copy = result.source().copy();
            try {
                FileChannel channel = file.open();
                return new OpenSnapshot(
                        Optional.of(copy),
                        copy.created(),
                        Database.inSnapshot(channel::read, result.size()),
                        () -> keys,
                        result.unlisted(),
                        () -> ReadableCopy.close(channel));
            } catch (IOException e) {
                throw Failure.cannot("read", "the snapshot", e);
            }
        }

        @Override
        public void close() {
            file.close();
        }
    }

    private record InFile(Verification verification, ScratchFile file) implements Opener.Reading {
        @Override
        public void close() {
            file.close();
        }
    }

    /** @param send writes it to a stream, and tells what was written */
    private record Checked(Verification verification, Function<OutputStream, Verification> send, Runnable release)
            implements Opener.Reading {
        @Override
        public void close() {
            release.run();
        }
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
        Finder.Search search = finder.search(List.of(argument), wanted);
        var opener = new Opener(search, reporter);
        try (InFile read = opener.open(search.operands().getFirst(), found -> fetch(found, to))) {
            Verification.Intact intact = requireIntact(read.verification());
            Supplier<List<Path>> unpack = keysFor(keysTo, intact, opener);
            // A moment's name is known only now.
            Path target = targetOf(intact.copy(), to);
            if (!read.file().publishAs(target)) {
                throw taken(target);
            }
            return result(intact, Optional.of(target), unpack.get(), search, opener);
        }
    }

    /** Fetches the copy that the argument means onto the disk that holds a directory, and leaves no trace there. */
    public Staged stage(String argument, SnapshotFilter wanted, Path directory) {
        Finder.Search search = finder.search(List.of(argument), wanted);
        Path target = directory.resolve("snapshot-" + ProcessHandle.current().pid());
        var opener = new Opener(search, reporter);
        InFile read = opener.open(search.operands().getFirst(), found -> decode(found, target));
        try {
            Verification.Intact intact = requireIntact(read.verification());
            Attempt<Optional<KeyBundle>> keys = Attempt.of(() ->
                    checker.identities().isEmpty() ? Optional.empty() : opener.keysOf(intact, checker.identities()));
            keys.failure()
                    .ifPresent(cause -> reporter.warn("Going on without the snapshot's keys: " + cause.sentence()));
            return new Staged(
                    result(intact, Optional.empty(), List.of(), search, opener),
                    opener.passedOver(),
                    read.file(),
                    keys.value().flatMap(found -> found));
        } catch (RuntimeException e) {
            read.close();
            throw e;
        }
    }

    /** What a stream has been given cannot be taken back, so the copy is read twice: to check it, and to send it. */
    public Result run(String argument, SnapshotFilter wanted, OutputStream to, Optional<Path> keysTo) {
        keysTo.ifPresent(this::requireFitForKeys);
        Finder.Search search = finder.search(List.of(argument), wanted);
        var opener = new Opener(search, reporter);
        try (Checked checked = opener.open(
                search.operands().getFirst(),
                found -> found.moment().map(this::build).orElseGet(() -> check(found)))) {
            Supplier<List<Path>> unpack = keysFor(keysTo, checked.verification(), opener);
            return result(requireIntact(checked.send().apply(to)), Optional.empty(), unpack.get(), search, opener);
        }
    }

    private Checked check(Finder.Found found) {
        Verification checked = checker.verify(found.store(), found.copy(), Database.Depth.PAGES);
        Supplier<PageReport> pages = () -> checked instanceof Verification.Unsealed unsealed
                ? unsealed.pageReport()
                : requireIntact(checked).pageReport();
        return new Checked(checked, out -> checker.decode(found.store(), found.copy(), out, pages), () -> {});
    }

    private Checked build(Moment moment) {
        var builder = new MomentBuilder(checker);
        ScratchFile file = builder.scratchFor(moment);
        try {
            Verification built = builder.build(moment, file);
            return new Checked(
                    built,
                    out -> {
                        file.copyTo(out);
                        return built;
                    },
                    file::close);
        } catch (RuntimeException e) {
            file.close();
            throw e;
        }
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
    private Supplier<List<Path>> keysFor(Optional<Path> directory, Verification read, Opener opener) {
        if (directory.isEmpty()) {
            return List::of;
        }
        KeyBundle keys = (read instanceof Verification.Intact intact
                        ? opener.keysOf(intact, checker.identities())
                        : Optional.<KeyBundle>empty())
                .orElseThrow(() -> Failure.of(
                        "no keys were stored with " + read.copy().name().stem(),
                        "leave --keys out, or choose a copy in a store that has include-keys"));
        var target = new KeysDirectory(directory.get());
        target.requireRoomFor(keys);
        return () -> target.unpack(keys);
    }

    private static Verification.Intact requireIntact(Verification verification) {
        return switch (verification) {
            case Verification.Intact intact -> intact;
            case Verification.Unreadable(var _, var cause) -> throw cause;
            case Verification.Damaged _, Verification.Unsealed _, Verification.Encrypted _ ->
                throw Failure.of(verification.copy().location() + " changed while it was being read", "try again");
        };
    }

    private Result result(
            Verification.Intact source, Optional<Path> file, List<Path> keyFiles, Finder.Search search, Opener opener) {
        if (CopyChecker.wasSealed(source)) {
            reporter.info(source.copy().location() + " is a member's own database"
                    + source.summary()
                            .state()
                            .map(known ->
                                    ", at revision " + known.revision() + " with " + Text.count(known.keys(), "key"))
                            .orElse("")
                    + ". It has been given the checksum that a restore needs; it may lack the cluster's last writes.");
        }
        List<Suspicion> suspicions = opener.suspicions(source);
        if (!suspicions.isEmpty()) {
            reporter.warn(source.copy().location() + " is suspect, because " + Suspicion.clause(suspicions) + ".");
        } else if (source.summary().state().filter(state -> state.keys() == 0).isPresent()) {
            reporter.warn(source.copy().location()
                    + " holds no keys at all. If this etcd was ever in use, it has been wiped.");
        }
        checker.warnOf(source);
        boolean latest = search.operands().getFirst() instanceof SnapshotOperand.Latest;
        return new Result(
                source, suspicions, file, latest ? search.unlisted() : List.of(), keyFiles, opener.hasBuilt());
    }

    private static Path targetOf(Copy copy, Path to) {
        return Files.isDirectory(to) ? to.resolve(copy.name().stem()) : to;
    }

    private InFile fetch(Finder.Found found, Path to) {
        Path target = targetOf(found.copy(), to);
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
                    "choose a name without .zst or .age for --to");
        }
        return decode(found, target);
    }

    private InFile decode(Finder.Found found, Path target) {
        Copy copy = found.copy();
        var file = ScratchFile.toPublishIn(Trees.parent(target), copy.size(), headroom);
        try {
            headroom.require(requireNonNull(target.getParent()), copy.size());
            return new InFile(
                    found.moment()
                            .map(moment -> new MomentBuilder(checker).build(moment, file))
                            .orElseGet(() -> checker.decode(found.store(), copy, file)),
                    file);
        } catch (RuntimeException e) {
            file.close();
            throw e;
        }
    }

    private static Failure taken(Path target) {
        return Failure.usage(target + " exists already", "remove it, or choose another place with --to");
    }
}
