package io.etcdsnapshot.catalog;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.base.Transfer;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.MemberFile;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.database.SnapshotSource;
import io.etcdsnapshot.database.bolt.Source;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.format.NoIdentity;
import io.etcdsnapshot.format.Wrapper;
import io.etcdsnapshot.kine.KineSource;
import io.etcdsnapshot.kine.SqliteFiles;
import io.etcdsnapshot.scratch.ExpendableCopy;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.scratch.ScratchSpace;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Reads one copy in full, from any store, and checks its encoding, its checksum, its pages and its summary. */
public record CopyChecker(ScratchSpace scratch, NodeIdentity self, Identities identities, Reporter reporter) {
    /** Carries the failure of the place that a copy is written to past the handling of the copy's own. */
    private static final class TargetFailed extends RuntimeException {
        private final Failure failure;

        TargetFailed(Failure failure) {
            super(failure);
            this.failure = failure;
        }
    }

    /** A plain file is checked where it lies, and any other copy in a scratch file. */
    public Verification verify(StoredCopy stored, Database.Depth depth) {
        Copy copy = stored.copy();
        Format format = Format.of(copy.name());
        Optional<Path> file = stored.file().filter(_ -> format.isPlain());
        try {
            boolean isSqlite = stored.sqlite().isPresent();
            if (file.isPresent() && !isSqlite) {
                boolean sealed = Checksum.isPlausibleSize(copy.size());
                try (Task<PageReport> pages = Task.start(() -> PageCheck.of(file.get(), sealed, depth))) {
                    return !sealed && memberFile(stored).isPresent()
                            ? unsealed(copy, pages.join())
                            : check(stored, OutputStream.nullOutputStream(), pages::join, Transfer.VERIFYING);
                }
            }
            try (ExpendableCopy plain = scratchFor(stored)) {
                Verification read = check(stored, plain, () -> PageCheck.of(plain, depth), Transfer.VERIFYING);
                return read instanceof Verification.Intact intact && wasSealed(intact) && !isSqlite
                        ? new Verification.Unsealed(copy, intact.pageReport())
                        : read;
            }
        } catch (Failure e) {
            return new Verification.Unreadable(copy, e);
        }
    }

    public ExpendableCopy scratchFor(StoredCopy stored) {
        return scratch.expendable(plainSize(stored).orElse(0), reporter);
    }

    /** As its encoding or its summary states it. */
    public static OptionalLong plainSize(StoredCopy stored) {
        Copy copy = stored.copy();
        OptionalLong stated = Format.of(copy.name())
                .contentSize(copy.size(), (offset, length) -> stored.store().readRange(copy, offset, length));
        return stated.isPresent()
                ? stated
                : sizeIn(stored.claimed().filter(Summary::isLegible)).findFirst();
    }

    /** The lesser of the two, if it has a summary that can be trusted. */
    private static OptionalLong statedSize(StoredCopy stored) {
        return LongStream.concat(plainSize(stored).stream(), sizeIn(stored.summary()))
                .min();
    }

    /** One that was added to a broken copy has none. */
    private static LongStream sizeIn(Optional<Summary> summary) {
        return summary.stream()
                .mapToLong(known -> known.fingerprint().database().size())
                .filter(size -> size >= 0)
                .map(size -> size + Checksum.LENGTH);
    }

    /**
     * Decodes the copy into a file, which gets bad bytes unless the copy is intact. A member's own file is sealed on the way.
     *
     * @throws Failure if that file cannot be written
     */
    public Verification decode(StoredCopy stored, ScratchFile into) {
        Copy copy = stored.copy();
        Optional<Path> file = stored.file();
        if (file.isPresent()
                && Format.of(copy.name()).isPlain()
                && Checksum.isPlausibleSize(copy.size())
                && stored.sqlite().isEmpty()) {
            return duplicate(stored, file.get(), into);
        }
        return decode(stored, into, () -> {
            writing(into::flush);
            return PageCheck.of(into, Database.Depth.PAGES);
        });
    }

    /** A plain file needs no decoding. One core copies it and then checks the pages, while the other hashes what has been copied. */
    private Verification duplicate(StoredCopy stored, Path file, ScratchFile into) {
        Copy copy = stored.copy();
        try (InputStream content = into.growing().follow(copy.size());
                Task<PageReport> pages = Task.start(() -> {
                    into.fillFrom(file, copy.size());
                    PageReport report = PageCheck.of(into, Database.Depth.PAGES);
                    into.syncAhead();
                    return report;
                })) {
            try {
                return checking(stored, OutputStream.nullOutputStream(), pages::join, Transfer.DOWNLOADING)
                        .read(content);
            } finally {
                // The file is not ours to close until the copying has stopped. If that failed, this tells why.
                var _ = pages.join();
            }
        } catch (IOException e) {
            throw Failure.cannot("read", "the copy of " + file, e);
        } catch (Failure e) {
            return new Verification.Unreadable(copy, e);
        }
    }

    /** As above, into a stream that cannot be read back, of a copy whose pages have been examined already. */
    public Verification decode(StoredCopy stored, OutputStream into, Supplier<PageReport> pages) {
        Copy copy = stored.copy();
        var target = new FilterOutputStream(into) {
            @Override
            public void write(byte[] bytes, int offset, int length) {
                writing(() -> {
                    try {
                        into.write(bytes, offset, length);
                    } catch (IOException e) {
                        throw Failure.cannot("write", "the snapshot", e);
                    }
                });
            }
        };
        try {
            return check(stored, target, pages, Transfer.DOWNLOADING);
        } catch (TargetFailed e) {
            throw e.failure;
        } catch (Failure e) {
            return new Verification.Unreadable(copy, e);
        }
    }

    private static void writing(Runnable write) {
        try {
            write.run();
        } catch (Failure e) {
            throw new TargetFailed(e);
        }
    }

    /** Whether the checksum is one that we added, to a member's own file or to the state in a SQLite file. */
    public static boolean wasSealed(Verification.Intact intact) {
        return Format.of(intact.copy().name()).isPlain()
                && !Checksum.isPlausibleSize(intact.copy().size());
    }

    private static Verification unsealed(Copy copy, PageReport pageReport) {
        return pageReport instanceof PageReport.Broken(var problem)
                ? new Verification.Damaged(copy, problem)
                : new Verification.Unsealed(copy, pageReport);
    }

    /** A copy that has a summary was stored with a checksum, so without one it is cut short. */
    private static Optional<MemberFile> memberFile(StoredCopy stored) {
        Copy copy = stored.copy();
        if (!Format.of(copy.name()).isPlain() || stored.claimed().isPresent()) {
            return Optional.empty();
        }
        Source ranges = (into, position) -> {
            byte[] bytes = stored.store().readRange(copy, position, into.remaining());
            into.put(bytes);
            return bytes.length;
        };
        try {
            return MemberFile.recognise(ranges, copy.size());
        } catch (IOException e) {
            throw Failure.cannot("read", copy.location(), e);
        }
    }

    private Verification check(StoredCopy stored, OutputStream plain, Supplier<PageReport> pages, Transfer transfer) {
        Copy copy = stored.copy();
        Optional<SqliteFiles> sqlite = stored.sqlite();
        if (sqlite.isPresent()) {
            return convert(copy, sqlite.get(), plain, pages);
        }
        Verification read = stored.store().read(copy, checking(stored, plain, pages, transfer));
        // Damage to the header looks like a wrong identity, so that too calls for a look at the stored bytes.
        return read instanceof Verification.Encrypted closed
                        && (transfer == Transfer.VERIFYING || closed.triedIdentities())
                ? checkStoredBytes(stored, closed, OutputStream.nullOutputStream())
                : read;
    }

    /** Gives the snapshot that a save would take of it. */
    private Verification convert(Copy copy, SqliteFiles files, OutputStream plain, Supplier<PageReport> pages) {
        try (SnapshotSource.Stream state = KineSource.snapshotOf(files, scratch, reporter)) {
            Fingerprint fingerprint = state.transferTo(plain, _ -> {});
            return intact(copy, Origin.UNKNOWN, Optional.empty(), fingerprint, pages.get())
                    .with(state.suspicions());
        } catch (Damaged e) {
            return new Verification.Damaged(copy, Causes.message(e));
        } catch (IOException e) {
            throw Failure.cannot("convert", files, e);
        }
    }

    /** Compares a copy that stays encrypted with its summary, and passes its bytes on. */
    public Verification checkStoredBytes(StoredCopy stored, Verification.Encrypted closed, OutputStream raw) {
        Copy copy = closed.copy();
        if (closed.summary().isEmpty()) {
            return stored.store().looksWhole(copy) ? closed : damaged(stored, "it does not start as an age file does");
        }
        Fingerprint.Digest stated = closed.summary().get().fingerprint().stored();
        if (stated.size() != copy.size()) {
            return new Verification.Damaged(
                    copy, "it has " + copy.size() + " bytes, and its summary says " + stated.size());
        }
        LongConsumer progress = done -> reporter.progress(Transfer.VERIFYING, done, copy.size());
        return stored.digest(raw, progress).equals(stated)
                ? closed
                : new Verification.Damaged(copy, "its stored bytes do not match the SHA-256 in its summary");
    }

    private Format.Reader<Verification> checking(
            StoredCopy stored, OutputStream plain, Supplier<PageReport> pages, Transfer transfer) {
        Copy copy = stored.copy();
        LongConsumer progress = done -> reporter.progress(transfer, done, copy.size());
        stored.presumeNothing();
        Optional<Summary> summary = stored.claimed();
        Origin origin = stored.marks();
        Optional<MemberFile> member = memberFile(stored);
        OptionalLong stated = Format.of(copy.name()).isPlain() ? OptionalLong.empty() : statedSize(stored);
        return content -> {
            try {
                Fingerprint fingerprint = member.isPresent()
                        ? seal(member.get(), copy, content, plain)
                        : Format.of(copy.name(), identities).read(content, stated, plain, progress);
                return switch (pages.get()) {
                    case PageReport.Broken(var problem) -> new Verification.Damaged(copy, problem);
                    case PageReport pageReport -> intact(copy, origin, summary, fingerprint, pageReport);
                };
            } catch (NoIdentity _) {
                return new Verification.Encrypted(copy, summary.filter(Summary::isLegible), !identities.isEmpty());
            } catch (Damaged e) {
                if (!Format.of(copy.name()).isPlain()
                        && summary.isEmpty()
                        && pages.get().equals(new PageReport.Broken(Wrapper.AROUND_SQLITE.problem()))) {
                    return new Verification.Unreadable(copy, Wrapper.AROUND_SQLITE.failure());
                }
                // Where the checksum only says that something is wrong, the pages may tell what.

                String problem = e instanceof Checksum.Mismatch && pages.get() instanceof PageReport.Broken(var broken)
                        ? Causes.message(e) + ", and " + broken
                        : Causes.message(e);
                return damaged(stored, problem);
            }
        };
    }

    private static Verification damaged(StoredCopy stored, String problem) {
        return stored.wrapper()
                .<Verification>map(wrapper -> new Verification.Unreadable(stored.copy(), wrapper.failure()))
                .orElse(new Verification.Damaged(stored.copy(), problem));
    }

    private static Fingerprint seal(MemberFile member, Copy copy, InputStream content, OutputStream plain)
            throws IOException {
        Fingerprint fingerprint = member.seal(content, plain);
        if (member.hasChanged()) {
            throw Failure.of(
                    "etcd wrote to " + copy.location() + " while it was being read",
                    "stop that member first, or take a snapshot of it with `etcd-snapshot save`");
        }
        return fingerprint;
    }

    public Verification.Intact intact(
            Copy copy, Origin marked, Optional<Summary> stored, Fingerprint fingerprint, PageReport pageReport) {
        Optional<Contents> contents = pageReport.contents();
        // A summary that was added to a broken copy has no digests, and is of no use once that has been put right.
        Optional<Summary> claimed = stored.filter(
                known -> !known.addedLater() || known.fingerprint().matches(fingerprint));
        Optional<Summary> own = claimed.filter(known -> known.fingerprint().matches(fingerprint));
        Summary known = own.orElse(Summary.addedTo(marked, fingerprint));
        Stream<Suspicion> before = own.isPresent()
                ? known.suspicions().stream().filter(not(Suspicion::isOfTheCopy))
                : claimed.stream()
                        .flatMap(other ->
                                other.isLegible() ? Stream.of(Suspicion.MISMATCH) : other.suspicions().stream());
        Summary summary = known.withPages(
                        contents.map(pages -> marked.withCluster(self.identify(pages, marked.cluster())))
                                .orElse(marked),
                        contents.map(Contents::datastore).orElse(known.datastore()),
                        contents.map(Contents::state).or(known::state),
                        pageReport instanceof PageReport.Sound || known.pagesChecked())
                .withSuspicions(Stream.concat(before, Judge.suspicionsIn(pageReport)));
        Set<String> tokenHashes = marked.tokenHash().isEmpty()
                ? contents.map(Contents::tokenHashes).orElse(Set.of())
                : Set.of(marked.tokenHash());
        return new Verification.Intact(
                copy, summary, pageReport, tokenHashes, self.tokenHash().get());
    }

    /** Tells of what does not make a copy bad, but matters to whoever restores it. */
    public void warnOf(Verification.Intact intact) {
        if (intact.pageReport() instanceof PageReport.Unchecked unchecked) {
            reporter.warn(unchecked.warningOf(intact.copy().location()));
        }
        if (intact.needsAnotherToken()) {
            reporter.warn(intact.copy().location() + " was taken under another server token (hash "
                    + String.join(" or ", new TreeSet<>(intact.tokenHashes())) + ", today's is "
                    + intact.todaysTokenHash()
                    + "), and restores only with that token.");
        }
    }
}
