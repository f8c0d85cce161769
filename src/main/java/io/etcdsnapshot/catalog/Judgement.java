package io.etcdsnapshot.catalog;

import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;

/**
 * Whether a new snapshot can be relied on.
 *
 * @param warnings of what is odd, but no reason to distrust it
 */
public record Judgement(List<Suspicion> suspicions, List<String> warnings) {
    /** Below this many keys, losing most of them is an ordinary day's work. */
    static final int MANY_KEYS = 100;

    /** What a snapshot says against itself. */
    static List<Suspicion> suspicionsIn(PageReport pageReport) {
        if (pageReport instanceof PageReport.Broken(var problem)) {
            return List.of(new Suspicion(Suspicion.Kind.DAMAGED_PAGES, problem));
        }
        return hasAlarm(pageReport, Alarm.CORRUPT) ? List.of(Suspicion.CORRUPT_ALARM) : List.of();
    }

    private static boolean hasAlarm(PageReport pageReport, Alarm alarm) {
        return pageReport.contents().stream().anyMatch(read -> read.alarms().contains(alarm));
    }

    /**
     * Weighs all that is known of it.
     *
     * @param alarms those that the member reports, which count if the snapshot's own could not be read
     * @param accept whether the operator has said that a loss of keys was meant
     */
    public static Judgement of(
            SnapshotName name,
            boolean current,
            PageReport pageReport,
            List<Alarm> alarms,
            Baseline baseline,
            boolean accept) {
        var suspicions = new LinkedHashSet<>(suspicionsIn(pageReport));
        var warnings = new ArrayList<String>();
        if (alarms.contains(Alarm.CORRUPT)) {
            suspicions.add(Suspicion.CORRUPT_ALARM);
        }
        if (!current) {
            suspicions.add(new Suspicion(
                    Suspicion.Kind.NO_LEADER, "its member had no leader, and may lack the cluster's latest writes"));
        }
        if (pageReport instanceof PageReport.Unchecked unchecked) {
            warnings.add("The pages of " + name.toString() + " were not checked, because " + unchecked.why() + ".");
        }
        if (alarms.contains(Alarm.NOSPACE) || hasAlarm(pageReport, Alarm.NOSPACE)) {
            warnings.add(
                    "etcd has a NOSPACE alarm, and takes no writes. A restore of this snapshot brings the alarm back, until you run `etcdctl alarm disarm`.");
        }
        pageReport.contents().ifPresent(now -> {
            Optional<Suspicion> loss = lossOfKeys(new Summary.State(now.revision(), now.keys()), baseline);
            switch (baseline) {
                case Baseline.Newest _ when loss.isPresent() && !accept -> suspicions.add(loss.get());
                case Baseline.Newest then
                when loss.isPresent() ->
                    warnings.add("The snapshot has " + Text.count(now.keys(), "key") + ", down from "
                            + then.state().keys() + ". Later ones will be compared with this one.");
                // Another node may have saved since this snapshot was begun.
                case Baseline.Newest then
                when now.revision() < then.state().revision()
                        && then.copy().created().isBefore(name.time().orElseThrow()) ->
                    warnings.add("The revision is " + now.revision() + ", and was "
                            + then.state().revision() + " in " + then.copy().name()
                            + ". That is to be expected only after a restore.");

                case Baseline.Newest _, Baseline.None _ -> {}
                case Baseline.OfAnotherCluster(var copy, var id) ->
                    warnings.add("This is the series' first snapshot of a new cluster. " + copy.name()
                            + " and the others of cluster " + id + " are no longer pruned.");
                case Baseline.Unknown(var cause) ->
                    warnings.add("The snapshot was not compared with earlier ones: " + cause.sentence());
            }
        });
        return new Judgement(List.copyOf(suspicions), List.copyOf(warnings));
    }

    public static Optional<Suspicion> lossOfKeys(Summary.State now, Baseline baseline) {
        return baseline instanceof Baseline.Newest then && hasShrunk(now, then.state())
                ? Optional.of(new Suspicion(
                        Suspicion.Kind.SHRUNK,
                        "it has " + Text.count(now.keys(), "key") + ", where the newest good snapshot, "
                                + then.copy().name() + ", has " + then.state().keys()))
                : Optional.empty();
    }

    private static boolean hasShrunk(Summary.State now, Summary.State then) {
        return now.keys() * 10 < then.keys() && (then.keys() >= MANY_KEYS || now.revision() < then.revision());
    }

    public boolean lostKeys() {
        return suspicions.stream().anyMatch(each -> each.kind() == Suspicion.Kind.SHRUNK);
    }
}
