package io.etcdsnapshot.read;

import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.base.Transfer;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.PageCheck;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.etcd.EtcdClient;
import io.etcdsnapshot.etcd.EtcdConnection;
import io.etcdsnapshot.etcd.SnapshotStream;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.scratch.ExpendableCopy;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.store.Store;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Opens snapshots for the commands that look inside them. It changes no store, and takes no lock. */
public final class SnapshotReader {
    /**
     * One snapshot, in however many stores.
     *
     * @param copy the one that is cheapest to read
     * @param summary that of any of its copies
     * @param onDisk whether it can be read without fetching it
     * @param open gives nothing if it turns out to be of another cluster
     */
    public record Stored(Copy copy, Optional<Summary> summary, boolean onDisk, Supplier<Optional<OpenSnapshot>> open) {}

    /** The snapshots of one cluster, newest first, and the stores that could not be listed. */
    public record Shelf(List<Stored> snapshots, List<Failure> unlisted) {}

    private final Finder finder;
    private final CopyChecker checker;
    private final EtcdClient etcd;
    private final Clock clock;
    private final Reporter reporter;

    public SnapshotReader(Finder finder, CopyChecker checker, EtcdClient etcd, Clock clock, Reporter reporter) {
        this.finder = finder;
        this.checker = checker;
        this.etcd = etcd;
        this.clock = clock;
        this.reporter = reporter;
    }

    /** Work on a database can begin early, while that is still being verified. */
    public OpenSnapshot open(String argument, SnapshotFilter wanted, Consumer<Database> early) {
        Finder.Search search = finder.search(List.of(argument), wanted);
        SnapshotOperand operand = search.operands().getFirst();
        var opener = new Opener(search, reporter, "read");
        ReadableCopy read = opener.open(operand, found -> ReadableCopy.of(found, checker, early));
        OpenSnapshot snapshot = opened(
                read,
                intact -> opener.keysOf(intact, checker.identities()),
                operand instanceof SnapshotOperand.Latest ? search.unlisted() : List.of());
        var intact = (Verification.Intact) read.verification();
        if (!opener.suspicions(intact).isEmpty()) {
            reporter.warn(intact.copy().location() + " is suspect, because "
                    + Suspicion.clause(opener.suspicions(intact)) + ".");
        }
        return snapshot;
    }

    /** Opens the one copy, which need be in none of the usual places. */
    public OpenSnapshot open(Store store, Copy copy) {
        return firstSound(List.of(new Finder.Found(store, copy)), new Finder.Choice(List.of(), ""))
                .orElseThrow();
    }

    /** It lists the stores, and reads no copy yet. */
    public Shelf shelf(SnapshotFilter wanted, boolean mayBeEmpty) {
        Finder.Search search = finder.search(List.of("latest"), wanted);
        SnapshotOperand latest = search.operands().getFirst();
        Finder.Choice choice = search.each(latest);
        if (choice.copies().isEmpty() && !mayBeEmpty) {
            throw new Opener(search, reporter).nothingFor(latest);
        }
        Collection<List<Finder.Found>> snapshots = choice.copies().stream()
                .collect(groupingBy(found -> found.copy().name().stem(), LinkedHashMap::new, Collectors.toList()))
                .values();
        return new Shelf(Task.map(List.copyOf(snapshots), 8, twins -> stored(twins, choice)), search.unlisted());
    }

    private Stored stored(List<Finder.Found> twins, Finder.Choice choice) {
        Finder.Found first = twins.getFirst();
        Optional<Summary> summary = twins.stream()
                .flatMap(found -> reporter
                        .attempt(
                                "the summary of " + found.copy().location(),
                                () -> found.store().summary(found.copy()))
                        .flatMap(known -> known)
                        .filter(known -> known.isLegible() && known.describes(found.copy()))
                        .stream())
                .findFirst();
        return new Stored(
                first.copy(), summary, first.store().file(first.copy()).isPresent(), () -> firstSound(twins, choice));
    }

    private Optional<OpenSnapshot> firstSound(List<Finder.Found> twins, Finder.Choice choice) {
        var failures = new ArrayList<Failure>();
        for (Finder.Found found : twins) {
            ReadableCopy read = ReadableCopy.of(found, checker, _ -> {});
            if (read.verification() instanceof Verification.Intact intact && !choice.admits(intact)) {
                read.close();
                return Optional.empty();
            }
            Attempt<OpenSnapshot> opened = Attempt.of(
                    () -> opened(read, intact -> StoredKeys.among(twins, intact, checker.identities()), List.of()));
            if (opened.value().isPresent()) {
                failures.forEach(cause -> reporter.warn("Trying " + found.copy().location() + ": " + cause.sentence()));
                return opened.value();
            }
            opened.failure().ifPresent(failures::add);
        }
        throw failures.getFirst();
    }

    /** Closes the copy unless it can be read. */
    private OpenSnapshot opened(
            ReadableCopy read, Function<Verification.Intact, Optional<KeyBundle>> keys, List<Failure> unlisted) {
        try {
            Verification.Intact intact = Verification.requireIntact(read.verification());
            Copy copy = intact.copy();
            if (!intact.pageReport().equals(ReadableCopy.VOUCHED_FOR)) {
                requireReadable(copy.location(), intact.pageReport());
            }
            return new OpenSnapshot(
                    Optional.of(copy),
                    copy.created(),
                    read.database().orElseThrow(),
                    () -> checker.identities().isEmpty() ? Optional.empty() : keys.apply(intact),
                    unlisted,
                    read::close);
        } catch (RuntimeException e) {
            read.close();
            throw e;
        }
    }

    /** Takes a snapshot of the running etcd into a scratch file. */
    public OpenSnapshot live() {
        var taken = new ArrayList<OpenSnapshot>();
        etcd.offerEachMember((member, current) -> {
            if (!current) {
                throw Failure.of(
                        "etcd at " + member.endpoint() + " has no leader, so what it holds may not be the live state",
                        "compare with a snapshot instead");
            }
            taken.add(take(member));
            return Optional.empty();
        });
        return taken.getFirst();
    }

    private OpenSnapshot take(EtcdConnection member) {
        try (SnapshotStream stream = member.snapshot()) {
            ExpendableCopy scratch = checker.scratch().expendable(stream.size(), reporter);
            try {
                var _ = stream.transferTo(
                        scratch, done -> reporter.progress(Transfer.DOWNLOADING, done, stream.size()));
                requireReadable("etcd at " + member.endpoint(), PageCheck.of(scratch, Database.Depth.PAGES));
                return new OpenSnapshot(
                        Optional.empty(),
                        clock.instant(),
                        scratch.kept().orElseThrow().snapshot(),
                        Optional::empty,
                        List.of(),
                        scratch::close);
            } catch (IOException | RuntimeException e) {
                scratch.close();
                throw e;
            }
        } catch (IOException e) {
            throw Failure.cannot("write", "a scratch file", e);
        }
    }

    private void requireReadable(String source, PageReport pageReport) {
        switch (pageReport) {
            case PageReport.Sound _ -> {}
            case PageReport.Unchecked(var why, var guess)
            when guess.isPresent() ->
                reporter.warn("The pages of " + source + " were not checked, because " + why + ".");
            case PageReport.Unchecked(var why, var _) -> throw Failure.of(source + " cannot be read, because " + why);
            case PageReport.Broken(var problem) -> throw Failure.of(source + " cannot be read, because " + problem);
        }
    }
}
