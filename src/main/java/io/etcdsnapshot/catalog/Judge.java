package io.etcdsnapshot.catalog;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.database.SnapshotSource;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.text.Text;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Decides whether a snapshot that has just been taken can be relied on, be it a save's or a journal's base. */
public record Judge(NodeIdentity self, BaselineSearch baselines, Clock clock, Reporter reporter) {
    /** How long the reading of earlier copies may take. A later command makes up for a comparison that is given up. */
    private static final Duration READING_LIMIT = Duration.ofMinutes(1);

    /**
     * What was decided.
     *
     * @param warnings of what is odd, but no reason to distrust it
     * @param awaitsReading whether {@link #afterReading} can tell more
     */
    public record Judged(Summary summary, List<String> warnings, boolean awaitsReading) {}

    /** What a snapshot says against itself. */
    static Stream<Suspicion> suspicionsIn(PageReport pages) {
        return pages instanceof PageReport.Broken(var problem)
                ? Stream.of(new Suspicion(Suspicion.Kind.DAMAGED_PAGES, problem))
                : suspicionsIn(pages.contents().map(Contents::alarms).orElse(Set.of()));
    }

    private static Stream<Suspicion> suspicionsIn(Collection<Alarm> alarms) {
        return alarms.contains(Alarm.CORRUPT) ? Stream.of(Suspicion.CORRUPT_ALARM) : Stream.empty();
    }

    /**
     * By all that is known without reading another copy, so that no slow store holds this one up.
     *
     * @param current whether its member had a leader
     * @param accept whether the operator has said that a loss of keys was meant
     */
    public Judged judge(SnapshotName name, Received received, SnapshotSource source, boolean current, boolean accept) {
        PageReport pages = received.pages();
        Optional<Contents> contents = pages.contents();
        Collection<Alarm> alarms = contents.<Collection<Alarm>>map(Contents::alarms)
                .orElseGet(() -> current
                        ? reporter.attempt("etcd's alarms", source::alarms).orElse(List.of())
                        : List.of());
        var warnings = new ArrayList<String>();
        if (pages instanceof PageReport.Unchecked unchecked) {
            warnings.add(unchecked.warningOf(name.toString()));
        }
        if (alarms.contains(Alarm.NOSPACE)) {
            warnings.add(
                    "etcd has a NOSPACE alarm, and takes no writes. A restore of this snapshot brings the alarm back, until you run `etcdctl alarm disarm`.");
        }
        SnapshotSource.Sender sender = source.sender();
        var summary = new Summary(
                self.origin(clusterOf(contents, sender.etcd())),
                sender.datastore(),
                sender.member(),
                sender.version(),
                contents.map(Contents::state),
                !(pages instanceof PageReport.Unchecked),
                false,
                received.fingerprint(),
                Stream.of(
                                suspicionsIn(pages),
                                suspicionsIn(alarms),
                                received.suspicions().stream(),
                                current ? Stream.<Suspicion>empty() : Stream.of(Suspicion.NO_LEADER))
                        .flatMap(some -> some)
                        .distinct()
                        .toList(),
                Summary.Envelope.NONE,
                false);
        return weigh(name, summary, baselineOf(name, summary, false), accept, warnings);
    }

    /** Once the copies before it that have no summary have been read. */
    public Judged afterReading(SnapshotName name, Summary summary) {
        try (Task<Baseline> search = Task.start(() -> baselineOf(name, summary, true))) {
            Baseline baseline = search.join(READING_LIMIT)
                    .orElse(new Baseline.Unknown(
                            Failure.of("they could not be read within " + Text.duration(READING_LIMIT))));
            return weigh(name, summary, baseline, false, new ArrayList<>());
        }
    }

    /** The API server speaks only for its own etcd, and for one that hides a uid. */
    private ClusterId clusterOf(Optional<Contents> contents, EtcdIdentity sender) {
        boolean ofDistribution = self.distro() != Distro.ETCD && self.ownEtcd();
        EtcdIdentity etcd = ofDistribution ? sender.withoutPort() : sender;
        ClusterId found = contents.map(pages -> self.identify(pages, new ClusterId.Unknown(etcd)))
                .orElse(new ClusterId.Unknown(etcd));
        if (found.uid().isEmpty()
                && (found.isKubernetes() || self.ownEtcd())
                && self.served(etcd).isKubernetes()) {
            return self.served(found.etcd());
        }
        boolean plain = contents.isPresent() && !found.isKubernetes() && !ofDistribution;
        return plain ? new ClusterId.Plain(found.etcd()) : found;
    }

    private Baseline baselineOf(SnapshotName name, Summary summary, boolean mayRead) {
        // Another node may have saved since this snapshot was begun.
        Instant before = clock.instant().plus(Copy.CLOCK_TOLERANCE);
        return summary.state()
                .map(state -> baselines.of(
                        new BaselineSearch.Subject(
                                name,
                                before,
                                summary.unsettledOrigin(),
                                state,
                                summary.fingerprint().database().size()),
                        mayRead))
                .orElse(new Baseline.None());
    }

    static Judged weigh(SnapshotName name, Summary summary, Baseline baseline, boolean accept, List<String> warnings) {
        Optional<Suspicion> loss = summary.state().flatMap(baseline::lossOfKeys);
        Summary.State now = summary.state().orElse(new Summary.State(0, 0));
        switch (baseline) {
            case Baseline.Newest then
            when loss.isPresent() && accept ->
                warnings.add("The snapshot has " + Text.count(now.keys(), "key") + ", down from "
                        + then.state().keys() + ". Later ones will be compared with this one.");
            case Baseline.Newest then
            when loss.isEmpty()
                    && now.revision() < then.state().revision()
                    && then.copy().created().isBefore(name.time().orElseThrow()) ->
                warnings.add("The revision is " + now.revision() + ", and was "
                        + then.state().revision() + " in " + then.copy().name()
                        + ". That is to be expected only after a restore.");
            case Baseline.OfAnotherCluster(var newest, var label) ->
                warnings.add("This is the first snapshot of a new cluster. " + newest.name()
                        + " and the others of cluster " + label + " are not its to prune.");
            case Baseline.Unknown(var cause) ->
                warnings.add("The snapshot was not compared with earlier ones: " + cause.sentence());
            case Baseline.Newest _, Baseline.None _, Baseline.Unread _ -> {}
        }
        boolean compared = accept || loss.isPresent() || baseline.isSettled();
        return new Judged(
                compared ? summary.compared(loss.filter(_ -> !accept)) : summary,
                List.copyOf(warnings),
                !compared && baseline instanceof Baseline.Unread);
    }
}
