package io.etcdsnapshot.recover;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.kube.Cluster;
import io.etcdsnapshot.kube.LiveObjects;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.Scope.Role;
import io.etcdsnapshot.recover.rule.Options;
import io.etcdsnapshot.recover.rule.Past;
import io.etcdsnapshot.recover.rule.Relocation;
import io.etcdsnapshot.recover.rule.Scene;
import io.etcdsnapshot.recover.rule.Subject;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Puts a snapshot's objects back into a running cluster. It deletes nothing, and has no controller delete anything. */
public final class Recovery {
    private final ClusterState snapshot;

    private final Cluster cluster;
    private final Options options;
    private final Reporter reporter;
    private Scope scope = Scope.NONE;
    private @Nullable Execution execution;

    /** The snapshot must have the keys of all objects, since any may be needed. */
    public Recovery(ClusterState snapshot, Cluster cluster, Options options, Reporter reporter) {
        this.snapshot = snapshot;

        this.cluster = cluster;
        this.options = options;
        this.reporter = reporter;
    }

    /** Whatever it refuses outright, it refuses before the first change. */
    public void run(Wanted wanted) {
        Past past = select(wanted);
        var api = new ObjectApi(cluster.api(), !options.acceptUnknownFields());
        var scene = new Scene(past, api, options, scope.roles().keySet(), scope.named(), isOfAnotherCluster());
        execution =
                new Execution(scene, new Planner(scene, scope, (_, _) -> Optional.empty()).plan(reporter), reporter);
        execution.run();
    }

    /** Plans as for a cluster that has lost everything, and asks no API server. */
    public void export(Wanted wanted, Export export) {
        Past past = select(wanted);
        var scene = new Scene(past, LiveObjects.NONE, options, scope.roles().keySet(), scope.named(), false);
        export.prepare(options.dryRun());
        execution = new Execution(
                scene, new Planner(scene, scope, (subject, _) -> export.leavingOut(subject)).plan(reporter), reporter);
        execution.export(export);
        if (fates().stream().allMatch(fate -> !fate.isWritten() && fate.fault().isEmpty())) {
            throw Failure.of(
                    "there is nothing to export among these objects",
                    fates().stream().anyMatch(fate -> fate.result() == Result.LEFT)
                            ? "only --show-secrets writes a Secret"
                            : "their controllers make them, so export those");
        }
    }

    private Past select(Wanted wanted) {
        Scope originals = Scope.of(wanted, snapshot);
        Optional<Relocation> relocation = wanted.toNamespace().map(originals::relocationTo);
        scope = relocation.map(originals::after).orElse(originals);
        return new Past(snapshot, relocation);
    }

    /** What has become of each object so far, in the order of the work. */
    public List<Fate> fates() {
        return execution == null ? List.of() : execution.fates();
    }

    public Set<Subject> named() {
        return scope.named();
    }

    /** Whether anything was done or held back, or any of what was asked for is there, apart from a namespace that may be empty. */
    public boolean isPartlyDone() {
        return fates().stream()
                .anyMatch(fate -> fate.isWritten()
                        || fate.result() == Result.HELD
                        || (fate.result() == Result.EXISTS
                                && scope.roleOf(fate.subject()) != Role.NEEDED
                                && !fate.subject().kind().is("Namespace")));
    }

    /** That is refused unless the operator has said so. */
    private boolean isOfAnotherCluster() {
        String theirs = snapshot.clusterId();
        String name = snapshot.snapshot().name();
        if (theirs.isEmpty()) {
            throw Failure.of(
                    "nothing tells which cluster " + name
                            + " is of, since it has no kube-system namespace that can be read",
                    "`etcd-snapshot get` shows why; what it prints can be given to kubectl");
        } else if (options.cluster().filter(Predicate.not(theirs::startsWith)).isPresent()) {
            throw Failure.usage(name + " is of cluster " + theirs + ", and --cluster names another");
        }
        String ours = cluster.id();
        if (!ours.equals(theirs) && options.cluster().isEmpty()) {
            throw Failure.usage(
                    name + " is of cluster " + theirs + ", and the API server at "
                            + cluster.api().server() + " is of cluster " + ours,
                    "if you mean to copy objects across, add --cluster " + theirs);
        }
        return !ours.equals(theirs);
    }
}
