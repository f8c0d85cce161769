package io.etcdsnapshot.recover;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.Found;
import io.etcdsnapshot.inspect.ObjectSelection;
import io.etcdsnapshot.kube.Cluster;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.LabelSelector;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.kube.object.SecretValues;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.Planner.Role;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Puts a snapshot's objects back into a running cluster. It goes on past a refusal, and deletes nothing. */
public final class Recovery {
    /** The cluster is the id, or its start, that the operator has said the snapshot is of. */
    public record Options(boolean dryRun, boolean overwrite, boolean acceptUnknownFields, Optional<String> cluster) {}

    private final ClusterState snapshot;
    private final Cluster cluster;
    private final ObjectApi api;
    private final Options options;
    private final ObjectWriter writer;
    private final Map<Subject, Fate> fates = new LinkedHashMap<>();
    private Map<Subject, Role> roles = Map.of();

    /** The snapshot must have the keys of all objects, since any may be needed. */
    public Recovery(ClusterState snapshot, Cluster cluster, Options options) {
        this.snapshot = snapshot;
        this.cluster = cluster;
        this.api = new ObjectApi(cluster.api(), !options.acceptUnknownFields());
        this.options = options;
        this.writer = new ObjectWriter(api, snapshot.kinds());
    }

    /** Whatever it refuses outright, it refuses before the first change. */
    public void run(ObjectSelection selection) {
        roles = select(selection);
        requireItsCluster();
        // The rest is finished before anything is made that could refuse the finishing.
        Map<Boolean, List<Action>> stages = new Planner(snapshot, api, options, roles)
                .plan().stream()
                        .collect(Collectors.partitioningBy(
                                action -> Order.canRefuseOthers(action.subject().kind())));
        for (boolean last : List.of(false, true)) {
            List<Action> stage = stages.getOrDefault(last, List.of());
            stage.forEach(action -> record(action.subject(), () -> take(action)));
            stage.stream()
                    .filter(this::hasWritten)
                    .map(Action::subject)
                    .forEach(subject -> record(
                            subject, () -> writer.tieToOwners(requireNonNull(fates.get(subject)), stored(subject))));
        }
    }

    private boolean hasWritten(Action action) {
        return !options.dryRun()
                && (has(action.subject(), Result.CREATED)
                        || (action.work() == Action.Work.OVERWRITE && !has(action.subject(), Result.FAILED)));
    }

    /** Whether anything was done, or any of what was asked for is there, apart from a namespace that may be empty. */
    public boolean isPartlyDone() {
        return fates.values().stream().anyMatch(fate -> switch (fate.result()) {
            case CREATED, OVERWRITTEN -> true;
            case EXISTS ->
                roles.containsKey(fate.subject()) && !fate.subject().kind().is("Namespace");
            case SKIPPED, FAILED -> false;
        });
    }

    /** What has become of each object so far, in the order of the work. */
    public List<Fate> fates() {
        return List.copyOf(fates.values());
    }

    private Map<Subject, Role> select(ObjectSelection selection) {
        Found found = Found.in(snapshot, selection);
        if (!found.missing().isEmpty()) {
            throw found.missing().getFirst();
        }
        var chosen = new LinkedHashMap<Subject, Role>();
        var namespaces = new HashSet<String>();
        for (Entry entry : found.items()) {
            if (selection.labels().isAny() || mayHaveLabels(entry, selection.labels())) {
                Subject subject = subjectOf(entry);
                chosen.put(subject, selection.isByName() ? Role.NAMED : Role.SELECTED);
                if (subject.kind().is("Namespace")) {
                    namespaces.add(subject.key().name());
                }
            }
        }
        // The Namespace itself is all that there is of an empty one.
        selection
                .namespace()
                .filter(_ -> selection.isEverything())
                .map(name -> Subject.of("Namespace", "", name))
                .filter(namespace -> snapshot.has(namespace.key()))
                .ifPresent(namespace -> chosen.put(namespace, Role.SELECTED));
        if (!namespaces.isEmpty()) {
            snapshot.keys()
                    .sorted(ObjectKey.where(snapshot.prefix(), key -> namespaces.contains(key.namespace())))
                    .forEach(entry -> chosen.putIfAbsent(subjectOf(entry), Role.CONTAINED));
        }
        if (chosen.isEmpty()) {
            throw Failure.of(
                    "nothing in " + snapshot.snapshot().name() + " matches "
                            + found.terms().stream().map(String::valueOf).collect(joining(" or "))
                            + (selection.labels().isAny() ? "" : " with those labels"),
                    "`etcd-snapshot get` shows what a snapshot holds");
        }
        return chosen;
    }

    /** The labels of an object that cannot be read may be any, so the plan has to tell of it. */
    private boolean mayHaveLabels(Entry entry, LabelSelector labels) {
        return !(snapshot.read(entry) instanceof StoredObject object) || labels.matches(object.labels());
    }

    private Subject subjectOf(Entry entry) {
        return Subject.at(entry.key(), snapshot);
    }

    private void requireItsCluster() {
        String theirs = snapshot.clusterId();
        String name = snapshot.snapshot().name();
        if (theirs.isEmpty()) {
            throw Failure.of(
                    "nothing tells which cluster " + name
                            + " is of, since it has no kube-system namespace that can be read",
                    "`etcd-snapshot get` shows why; what it prints can be given to kubectl");
        } else if (options.cluster().filter(not(theirs::startsWith)).isPresent()) {
            throw Failure.usage(name + " is of cluster " + theirs + ", and --cluster names another");
        }
        String ours = cluster.id();
        if (!ours.equals(theirs) && options.cluster().isEmpty()) {
            throw Failure.usage(
                    name + " is of cluster " + theirs + ", and the API server at " + api.server() + " is of cluster "
                            + ours,
                    "if you mean to copy objects across, add --cluster " + theirs);
        }
    }

    private Fate take(Action action) {
        for (Subject need : action.needs()) {
            if (has(need, Result.FAILED)) {
                throw Failure.of("it needs " + need + ", which has failed");
            }
        }
        Fate planned = action.planned();
        return switch (options.dryRun() ? Action.Work.NONE : action.work()) {
            case NONE -> planned;
            case CREATE -> create(planned);
            case OVERWRITE -> writer.overwrite(planned, stored(action.subject()));
            case REBIND -> writer.rebind(planned, stored(action.subject()));
        };
    }

    private Fate create(Fate planned) {
        Subject subject = planned.subject();
        Fate fate = writer.create(planned, stored(subject));
        // In a namespace that we have just made, the controller's bare account is nobody's work to keep.
        boolean lostTheRace = fate.result() == Result.EXISTS
                && Exemptions.isDefaultAccount(subject)
                && has(Subject.of("Namespace", "", subject.key().namespace()), Result.CREATED);
        return lostTheRace ? writer.overwrite(planned, stored(subject)) : fate;
    }

    private boolean has(Subject subject, Result result) {
        Fate fate = fates.get(subject);
        return fate != null && fate.result() == result;
    }

    private StoredObject stored(Subject subject) {
        return snapshot.readable(subject.key()).orElseThrow();
    }

    /** A webhook's refusal may quote the object, so a Secret's values are taken out of whatever is said of it. */
    private void record(Subject subject, Supplier<Fate> step) {
        Interrupted.check();
        Attempt<Fate> attempt = Attempt.of(step);
        Fate fate = attempt.failure().map(cause -> Fate.failed(subject, cause)).orElseGet(attempt::orThrow);
        fates.put(
                subject,
                fate.fault()
                        .flatMap(_ -> snapshot.readable(subject.key()))
                        .filter(StoredObject::isSecret)
                        .map(secret -> fate.reworded(text -> SecretValues.scrub(text, secret.tree())))
                        .orElse(fate));
    }
}
