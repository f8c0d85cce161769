package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.database.EtcdVersion;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.distribution.KeyPlacement;
import io.etcdsnapshot.distribution.Supervisor;
import io.etcdsnapshot.journal.format.Period;
import io.etcdsnapshot.kine.Import;
import io.etcdsnapshot.os.Program;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A restore that is not yet decided on, with what every {@link RestoreMethod} needs to plan it.
 *
 * @param stamp the time, as it will stand in the names of its directories
 * @param undone the restore that this one goes back on
 */
record RestorePlanner(
        RestoreRequest request,
        Settings settings,
        EtcdDataDir site,
        Supervisor supervisor,
        String stamp,
        Optional<RestoreProgress> undone,
        ClusterProbe probe,
        RestoreExecutor executor,
        Predicate<Plan> approves) {

    /** The first second from now that no earlier restore has. */
    static String freeStamp(EtcdDataDir site, Instant now) {
        Optional<String> unfiled =
                RestoreProgress.readIn(WorkDirectory.of(site)).map(RestoreProgress::stamp);
        return Stream.iterate(now, time -> time.plusSeconds(1))
                .map(RestoreProgress.STAMP::format)
                .filter(time -> !unfiled.equals(Optional.of(time)))
                .filter(time -> Stream.of("before-" + time, "undone-" + time, "prepared-" + time + ".db")
                        .map(site::beside)
                        .noneMatch(Files::exists))
                .findFirst()
                .orElseThrow();
    }

    /** A directory on the disk that the restored data will be on. */
    Path disk() {
        return Trees.nearest(Trees.parent(WorkDirectory.of(site)));
    }

    RestorePlanner asking(RestoreRequest other) {
        return new RestorePlanner(other, settings, site, supervisor, stamp, undone, probe, executor, approves);
    }

    Ending begin(Plan plan, RestoreProgress note, Optional<Program> reset, RestoreExecutor.Preparation preparation) {
        return approves.test(plan) ? executor.begin(note, preparation, reset::orElseThrow) : new Ending.NotCarriedOut();
    }

    /** @param spare whether a copy of the snapshot is to be kept beside the restored data */
    Plan.Assessment assess(Preflight preflight, DatastoreKind into, boolean spare) {
        MemberState present = probe.ask(Optional.of(site));
        Optional<Setting> etcdHere = preflight.etcdHere(request.version(), Optional.empty(), present);
        var checks = new ArrayList<Check>();
        if (into == DatastoreKind.ETCD) {
            checks.add(preflight.version(etcdHere));
        }
        checks.add(preflight.room(disk(), true, spare));
        preflight.token().ifPresent(checks::add);
        try {
            preflight.secrets().ifPresent(checks::add);
        } catch (Failure e) {
            if (!request.acceptsUnreadableSecrets()) {
                throw e;
            }
            checks.add(Check.notMade(Check.Subject.SECRETS, e.problem()));
        }

        long revision = preflight.contents().revision();
        long highest = Math.max(highestRestored(), probe.highestKnown(present));
        long asked = request.bump().orElseGet(() -> Bump.byDefault(revision, highest));
        long bump = into == DatastoreKind.SQLITE ? Math.max(asked, Import.leastBump(preflight.contents())) : asked;
        var remarks = new ArrayList<>(Remarks.onRevision(Bump.revisionAfter(revision, bump), asked, highest));
        if (bump > asked) {
            remarks.add("SQLite needs a revision for each row, so it gets " + bump
                    + " more than the snapshot's all the same.");
        }
        preflight.passedOver().stream()
                .findFirst()
                .ifPresent(
                        newer -> remarks.add("This is the last good state, and not the newest. " + newer.sentence()));

        remarks.addAll(onTheJournal(preflight.source()));
        undone.map(note -> note.revision() - note.bump())
                .filter(restored -> revision < restored)
                .ifPresent(restored ->
                        remarks.add("The old data ends before the snapshot that replaced it, which was of revision "
                                + restored + ". It may be that of a wiped etcd."));
        return new Plan.Assessment(
                preflight.source(),
                preflight.suspicions(),
                preflight.contents(),
                present,
                etcdHere.flatMap(found -> EtcdVersion.parse(found.value())),
                bump,
                checks,
                remarks);
    }

    /** The notes of earlier restores still tell it when the data no longer can. */
    private long highestRestored() {
        return Stream.concat(Stream.of(WorkDirectory.of(site)), WorkDirectory.ofFinished(site.dataDir()).stream())
                .flatMap(work -> RestoreProgress.readIfLegible(work).stream())
                .filter(note -> note.done() >= note.steps() - 1)
                .mapToLong(RestoreProgress::revision)
                .max()
                .orElse(0);
    }

    /** Refuses, or in a dry run gives the remark that says so. */
    List<String> refuse(Optional<Failure> refusal) {
        if (refusal.isPresent() && !request.dryRun()) {
            throw refusal.get();
        }
        return refusal.stream()
                .map(why -> "The restore would refuse now, because " + why.sentence() + ".")
                .toList();
    }

    /** Whoever has named a time or a snapshot has chosen already. */
    private List<String> onTheJournal(Verification.Intact source) {
        if (request.wanted().at().isPresent() || !request.snapshot().equals(Optional.of("latest"))) {
            return List.of();
        }
        List<String> unseen =
                probe.journalsNotSeen().stream().map(StoreId::text).toList();
        return probe.journaledUntil(source.summary().origin())
                .filter(until -> until.isAfter(source.copy().created().plus(Period.EXACT_WITHIN)))
                .map(until -> List.of("The journal goes on to " + until.truncatedTo(ChronoUnit.SECONDS)
                        + ". `restore latest --at now` would lose less, and --at TIME stops before a mistake."))
                .orElse(
                        unseen.isEmpty()
                                ? List.of()
                                : List.of(
                                        "The journal in " + String.join(" and ", unseen)
                                                + " could not be looked at in time. If you keep one there, `restore latest --at now` may lose less."));
    }

    RestoreProgress note(
            RestoreProgress.Kind kind,
            Optional<Plan.Assessment> assessment,
            RestoreProgress.Roster roster,
            KeyPlacement keys,
            List<String> leftToDo) {
        return new RestoreProgress(
                kind,
                request.words(),
                Optional.of(settings.node().distro()),
                request.config(),
                assessment.map(known -> known.source().copy().location()).orElse(""),
                assessment.map(Plan.Assessment::revision).orElse(0L),
                assessment.map(Plan.Assessment::bump).orElse(0L),
                stamp,
                site,
                supervisor,
                kind == RestoreProgress.Kind.RESET ? Reset.inodeOf(site.dataDir()) : 0,
                roster,
                keys.files().entrySet().stream()
                        .map(file -> PlaceKeys.KeyFile.of(file.getKey(), file.getValue()))
                        .toList(),
                leftToDo,
                RestoreProgress.OnSqlite.NONE,
                RestoreProgress.State.BEGUN);
    }
}
