package io.etcdsnapshot.read;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Handover;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Transfer;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.Examiner;
import io.etcdsnapshot.catalog.Received;
import io.etcdsnapshot.catalog.Snapshot;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.Datastore;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.database.SnapshotSource;
import io.etcdsnapshot.database.WriteAheadLog;
import io.etcdsnapshot.etcd.PendingWrites;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.journal.format.Period;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/** Turns a SNAPSHOT into one {@link OpenSnapshot}. It takes no lock. */
public record Opener(
        Finder finder,
        CopyChecker checker,
        Examiner examiner,
        Datastore datastore,
        Headroom headroom,
        Clock clock,
        Reporter reporter) {
    /**
     * The snapshots of one cluster, newest first.
     *
     * @param unlisted the stores that could not be listed
     * @param open gives nothing if one turns out to be of another cluster
     */
    public record Shelf(
            List<Snapshot> snapshots, List<Failure> unlisted, Function<Snapshot, Optional<OpenSnapshot>> open) {}

    /** For a look inside. Work on a database can begin early, while that is still being verified. */
    public OpenSnapshot toRead(String argument, SnapshotFilter wanted, Consumer<Database> early) {
        return readable(open(argument, wanted, "read", candidate -> ReadableCopy.anywhere(candidate, checker, early)));
    }

    /** In a file on the disk that holds a directory, which leaves no trace there unless it is published. */
    public OpenSnapshot toRestore(String argument, SnapshotFilter wanted, Path directory) {
        OpenSnapshot snapshot = open(argument, wanted, "restored", candidate -> in(directory, candidate));
        return Handover.of(snapshot, () -> {
            warnBeforeARestore(snapshot.verified());
            Attempt<Optional<KeyBundle>> keys = Attempt.of(ifIdentified(snapshot.keys()));
            keys.failure()
                    .ifPresent(cause -> reporter.warn("Going on without the snapshot's keys: " + cause.sentence()));
            return snapshot.withKeys(() -> keys.value().orElse(Optional.empty()));
        });
    }

    /**
     * As {@link #toRestore}, of a stopped member's own database and the writes that only its log has.
     *
     * @param until when it stopped
     * @param members as they were last known
     */
    public OpenSnapshot ofStoppedMember(
            Path database,
            WriteAheadLog log,
            Instant until,
            List<Member> members,
            Optional<KeyBundle> keys,
            Path directory) {
        OpenSnapshot stored =
                open(database.toString(), SnapshotFilter.ANY, "restored", candidate -> in(directory, candidate));
        return Handover.of(stored, () -> {
            Copy alone = stored.verified().copy();
            Origin origin = Origin.UNKNOWN.withCluster(new ClusterId.Unknown(EtcdIdentity.UNKNOWN.with(members, "")));
            try {
                Verification whole = stored.file().edit(file -> {
                    PendingWrites.addTo(file, log);
                    var name = SnapshotName.parse("old-data-" + until.getEpochSecond());
                    return new MomentBuilder(checker)
                            .sealed(
                                    file,
                                    new Copy(
                                            alone.store(),
                                            name,
                                            alone.location(),
                                            file.size() + Checksum.LENGTH,
                                            until),
                                    origin);
                });
                return new OpenSnapshot(
                        Optional.of(whole.requireIntact()),
                        until,
                        ReadableCopy.Content.of(stored.file()),
                        true,
                        () -> keys,
                        List.of(),
                        List.of());
            } catch (IOException e) {
                throw Failure.cannot("bring up to date", database, e);
            }
        });
    }

    /** As {@link #toRestore}, of a file that has no keys beside it. */
    public OpenSnapshot ofFile(Path file, Optional<KeyBundle> keys, Path directory) {
        return open(file.toString(), SnapshotFilter.ANY, "restored", candidate -> in(directory, candidate))
                .withKeys(() -> keys);
    }

    ReadableCopy in(Path directory, Candidate candidate) {
        long size = candidate.copy().size();
        var file = ScratchFile.toPublishIn(directory, size, headroom);
        return Handover.of(file, () -> {
            headroom.require(directory, size);
            return ReadableCopy.into(file, candidate, checker);
        });
    }

    /** The purpose completes "it cannot be". */
    OpenSnapshot open(
            String argument, SnapshotFilter wanted, String purpose, Function<Candidate, ReadableCopy> reader) {
        Finder.Search search = finder.search(List.of(argument), wanted);
        Choice choice = search.one(search.operands().getFirst());
        Choice.Chosen chosen = choice.open(reader, purpose);
        Verification.Intact verified = chosen.verified();
        Optional<Moment> moment = chosen.candidate().moment();
        List<StoredCopy> twins =
                choice.candidates().stream().map(Candidate::source).toList();
        var snapshot = new OpenSnapshot(
                Optional.of(verified),
                verified.copy().created(),
                chosen.content().content(),
                moment.isPresent(),
                () -> StoredKeys.among(twins, chosen.candidate().source(), checker.identities()),
                choice.passedOver(),
                choice.isLatest() ? search.unlisted() : List.of());
        return Handover.of(snapshot, () -> {
            wanted.at().ifPresent(_ -> announce(verified, moment, search));
            if (choice.isLatest()
                    && wanted.at().filter(Point.Revision.class::isInstance).isEmpty()) {
                search.mentionHiddenAfter(snapshot.time());
            }
            chosen.candidate()
                    .source()
                    .sqlite()
                    .filter(files -> !files.hasLog())
                    .ifPresent(files ->
                            reporter.info("There is no " + files.database().getFileName() + "-wal beside " + files
                                    + ". If its server had one, the last writes are in that."));
            if (!verified.isGood()) {
                reporter.warn(verified.copy().location() + " is suspect, because "
                        + Suspicion.clause(snapshot.suspicions()) + ".");
            }
            return snapshot;
        });
    }

    private void announce(Verification.Intact chosen, Optional<Moment> moment, Finder.Search search) {
        Copy copy = chosen.copy();
        reporter.info("Using "
                + chosen.summary()
                        .state()
                        .map(state -> "revision " + state.revision())
                        .orElse("the state") + " as of " + copy.created() + ", from "
                + (moment.isPresent() ? "the journal" : "the snapshot " + copy.name()) + " in the store " + copy.store()
                + ".");
        moment.ifPresent(built -> built.cautions().forEach(reporter::warn));
        // Without a journal, nobody expects more than the snapshot before.
        search.wanted()
                .time()
                .map(time -> Collections.min(List.of(time, search.begun())))
                .filter(asked -> search.isJournaled()
                        && copy.created().plus(Period.EXACT_WITHIN).isBefore(asked))
                .ifPresent(asked -> reporter.warn("That is " + Text.duration(Duration.between(copy.created(), asked))
                        + " earlier than " + asked.truncatedTo(ChronoUnit.MILLIS)
                        + ", whose exact state the journal cannot give. `etcd-snapshot status` shows what it holds."));
    }

    void warnBeforeARestore(Verification.Intact source) {
        Optional<Summary.State> state = source.summary().state();
        if (CopyChecker.wasSealed(source) && source.summary().datastore() == DatastoreKind.ETCD) {
            reporter.info(source.copy().location() + " is a member's own database"
                    + state.map(known ->
                                    ", at revision " + known.revision() + " with " + Text.count(known.keys(), "key"))
                            .orElse("")
                    + ". It has been given the checksum that a restore needs; it may lack the cluster's last writes.");
        }
        if (source.isGood() && state.filter(known -> known.keys() == 0).isPresent()) {
            reporter.warn(source.copy().location()
                    + " holds no keys at all. If this etcd was ever in use, it has been wiped.");
        }
        checker.warnOf(source);
    }

    /** For a look inside the one copy, which need be in none of the usual places. */
    public OpenSnapshot toRead(StoredCopy copy) {
        return toRead(copy, List.of(copy));
    }

    private OpenSnapshot toRead(StoredCopy copy, List<StoredCopy> twins) {
        ReadableCopy read = ReadableCopy.anywhere(Candidate.of(copy), checker, _ -> {});
        return readable(Handover.of(
                read,
                () -> new OpenSnapshot(
                        Optional.of(read.verification().requireIntact()),
                        copy.created(),
                        read.content(),
                        false,
                        () -> StoredKeys.among(twins, copy, checker.identities()),
                        List.of(),
                        List.of())));
    }

    /** It lists the stores, and opens no copy yet. */
    public Shelf shelf(SnapshotFilter wanted, boolean mayBeEmpty) {
        Finder.Search search = finder.search(List.of("latest"), wanted);
        Choice choice = search.each(search.operands().getFirst());
        if (!mayBeEmpty) {
            choice.requireSome();
        }
        return new Shelf(
                Snapshot.of(choice.candidates().stream().map(Candidate::source).toList()),
                search.unlisted(),
                snapshot -> snapshot.fromAny(
                        copy -> {
                            OpenSnapshot open = toRead(copy, snapshot.copies());
                            if (copy.hidesItsOrigin()) {
                                var _ = examiner.judge(copy, open.verified());
                            }
                            if (choice.admits(Candidate.of(copy))) {
                                return Optional.of(open);
                            }
                            open.close();
                            return Optional.empty();
                        },
                        reporter));
    }

    /** Takes a snapshot of the node's datastore into a scratch file. */
    public OpenSnapshot live() {
        return live(size -> checker.scratch().file(size, reporter));
    }

    /** As above, on the disk that holds a directory, where it can be published. */
    public OpenSnapshot liveIn(Path directory) {
        return live(size -> {
            headroom.require(directory, size);
            return ScratchFile.toPublishIn(directory, size, headroom);
        });
    }

    private OpenSnapshot live(LongFunction<ScratchFile> scratch) {
        var taken = new ArrayList<OpenSnapshot>();
        datastore.offerEach((member, current) -> {
            if (!current) {
                throw Failure.of(
                        member.description() + " has no leader, so what it holds may not be the live state",
                        "compare with a snapshot instead");
            }
            taken.add(take(member, scratch));
            return Optional.empty();
        });
        return taken.getFirst();
    }

    private OpenSnapshot take(SnapshotSource source, LongFunction<ScratchFile> scratch) {
        try (SnapshotSource.Stream stream = source.snapshot()) {
            if (!stream.suspicions().isEmpty()) {
                reporter.warn("The live state is suspect, because " + Suspicion.clause(stream.suspicions()) + ".");
            }
            ScratchFile file = scratch.apply(stream.size());
            return Handover.of(file, () -> {
                requireReadable(
                        source.description(),
                        Received.into(
                                        file,
                                        stream,
                                        done -> reporter.progress(Transfer.DOWNLOADING, done, stream.size()))
                                .pages());
                return new OpenSnapshot(
                        Optional.empty(),
                        clock.instant(),
                        ReadableCopy.Content.of(file),
                        false,
                        Optional::empty,
                        List.of(),
                        List.of());
            });
        }
    }

    private OpenSnapshot readable(OpenSnapshot snapshot) {
        return Handover.of(snapshot, () -> {
            if (!snapshot.verified().pageReport().equals(ReadableCopy.VOUCHED_FOR)) {
                requireReadable(
                        snapshot.verified().copy().location(),
                        snapshot.verified().pageReport());
            }
            return snapshot.withKeys(ifIdentified(snapshot.keys()));
        });
    }

    private Supplier<Optional<KeyBundle>> ifIdentified(Supplier<Optional<KeyBundle>> keys) {
        return checker.identities().isEmpty() ? Optional::empty : keys;
    }

    private void requireReadable(String source, PageReport pages) {
        switch (pages) {
            case PageReport.Sound _ -> {}
            case PageReport.Unchecked unchecked
            when unchecked.guess().isPresent() -> reporter.warn(unchecked.warningOf(source));
            case PageReport.Unchecked(var why, var _) -> throw Failure.of(source + " cannot be read, because " + why);
            case PageReport.Broken(var problem) -> throw Failure.of(source + " cannot be read, because " + problem);
        }
    }
}
