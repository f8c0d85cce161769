package io.etcdsnapshot.recover;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.journal.read.ChangeSearch;
import io.etcdsnapshot.kube.Cluster;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.recover.rule.Options;
import io.etcdsnapshot.recover.rule.Past;
import io.etcdsnapshot.recover.rule.Rules;
import io.etcdsnapshot.recover.rule.Scene;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.recover.window.Authorship;
import io.etcdsnapshot.recover.window.ManagerEdits;
import io.etcdsnapshot.recover.window.Window;
import io.etcdsnapshot.recover.window.Writes;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** What it takes to revert a window, in the order of the work. */
public final class RevertPlan {
    final Past after;
    final Scope scope;
    final List<Action> actions;
    private final Window window;
    private final Past before;
    private final Cluster cluster;
    private final Options writing;

    /** It only reads the cluster. Both ends must have the keys of all objects. */
    public RevertPlan(
            Window window,
            Wanted wanted,
            RevertOptions options,
            Cluster cluster,
            Supplier<ChangeSearch> journal,
            Reporter reporter) {
        this.window = window;
        this.before = new Past(window.before());
        this.after = new Past(window.after());
        this.cluster = cluster;
        this.writing = options.writing();
        requireOwnCluster();
        this.scope = Scope.of(wanted, window, after)
                .narrowedTo(subject ->
                        options.only().map(list -> list.has(subject.key())).orElse(true));
        Optional<ManagerEdits> edits =
                options.manager().map(manager -> new ManagerEdits(manager, writesIn(journal.get(), reporter)));
        Scene scene = scene(true);
        var view = new Hindsight(scene, after, options, edits.isPresent() ? edits.get() : Authorship.EVERYONE);
        this.actions = new Planner(scene, scope, new Reversal(view, scope)).plan(reporter);
        if (actions.stream().allMatch(action -> action.planned().fault().isEmpty())) {
            edits.ifPresent(ManagerEdits::requireSeen);
        }
    }

    private void requireOwnCluster() {
        String theirs = window.before().clusterId();
        String ours = cluster.id();
        if (theirs.isEmpty()) {
            throw Failure.of(
                    "nothing tells which cluster the window is of, since its kube-system namespace cannot be read",
                    "`etcd-snapshot get` shows why");
        } else if (!theirs.equals(ours)) {
            throw Failure.usage(
                    "the window is of cluster " + theirs + ", and the API server at "
                            + cluster.api().server() + " is of cluster " + ours,
                    "check --kubeconfig; to copy objects across, use `etcd-snapshot recover`");
        }
    }

    private Writes writesIn(ChangeSearch journal, Reporter reporter) {
        var writes = new Writes(window, before, after, journal, followed());
        if (!writes.areAllKnown()) {
            reporter.warn(
                    "No journal has every write of this window. Where one is lacking, a field counts as changed by the last manager to"
                            + " set it, and goes back past any earlier change.");
        }
        return writes;
    }

    /** Those whose every write is worth keeping in memory. The others are most of a journal, and are hardly ever asked about. */
    private List<Subject> followed() {
        return scope.roles().keySet().stream()
                .filter(subject -> scope.named().contains(subject)
                        || !(Rules.of(subject.kind()).isOfTheMoment()
                                || subject.kind().is("Pod", "ReplicaSet", "Endpoints", "EndpointSlice")))
                .toList();
    }

    /** A new one, since a scene remembers what it has been told of the cluster. */
    Scene scene(boolean dryRun) {
        var api = new ObjectApi(cluster.api(), !writing.acceptUnknownFields());
        return new Scene(before, api, writing.withDryRun(dryRun), scope.roles().keySet(), scope.named(), false);
    }

    public Window window() {
        return window;
    }

    /** Has the API server try each write. */
    public Revert rehearse(Reporter reporter) {
        var rehearsal = new Revert(this, actions, true, reporter);
        rehearsal.run();
        return rehearsal;
    }
}
