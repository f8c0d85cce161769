package io.etcdsnapshot.recover;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.ObjectApi.Answer;
import io.etcdsnapshot.kube.ObjectApi.Resource;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.Kinds;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Makes or replaces one object. Whatever keeps it from that is a {@link Failure}, worded as a clause. */
final class ObjectWriter {
    private static final Duration PATIENCE = Duration.ofSeconds(15);
    private static final Duration POLL = Duration.ofMillis(100);

    private final ObjectApi api;
    private final Owners owners;
    private final Volumes volumes;
    private final Set<String> namespacesAwaited = new HashSet<>();

    ObjectWriter(ObjectApi api, Kinds kinds) {
        this.api = api;
        this.owners = new Owners(api, kinds);
        this.volumes = new Volumes(api);
    }

    Fate create(Fate planned, StoredObject stored) {
        Subject subject = planned.subject();
        Resource resource = resourceOf(subject, stored);
        ObjectNode object = FreshCopy.of(subject.kind(), stored.tree()).put("apiVersion", resource.apiVersion());
        List<JsonNode> references = owners.of(subject, stored.tree()).references();
        if (!references.isEmpty()) {
            object.withObjectProperty("metadata").putArray("ownerReferences").addAll(references);
        }
        prepare(subject, resource, object);
        Answer answer = send(subject, object, form -> api.create(resource, subject.key(), form));
        if (answer instanceof Answer.Conflict) {
            JsonNode live = api.find(resource, subject.key()).orElseGet(answer::orThrow);
            return Fate.of(subject, Result.EXISTS, "something else made it meanwhile")
                    .noting(alterations(subject, stored, live));
        }
        JsonNode made = answer.orThrow();
        if (subject.kind().is("CustomResourceDefinition")) {
            awaitDefinition(subject, stored);
        }
        Fate fate = planned.noting(alterations(subject, stored, made));
        return Attempt.failureOf(() -> restoreManagers(subject, stored, made))
                .map(cause -> fate.despite(cause.within("it lacks its field managers")))
                .orElse(fate);
    }

    /** Without the record of who applies which field, the next server-side apply would meet conflicts. */
    private void restoreManagers(Subject subject, StoredObject stored, JsonNode made) {
        JsonNode managers = stored.metadata().path("managedFields");
        if (managers.valueStream()
                .anyMatch(manager -> manager.path("operation").asText().equals("Apply"))) {
            ObjectNode patch = Json.object();
            patch.putObject("metadata").set("managedFields", managers);
            Resource resource = resourceOf(subject, stored);
            if (!(api.patch(resource, subject.key(), made, patch) instanceof Answer.Stored)) {
                var _ = amend(subject, stored, _ -> Optional.of(patch));
            }
        }
    }

    Fate rebind(Fate planned, StoredObject stored) {
        volumes.makeReadyFor(planned.subject(), stored.tree());
        return planned;
    }

    private void prepare(Subject subject, Resource resource, ObjectNode object) {
        String namespace = subject.key().namespace();
        if (subject.kind().is("PersistentVolume")) {
            volumes.pointAtLiveClaim(object);
        } else if (subject.kind().is("PersistentVolumeClaim")
                && volumes.noteOn(subject, object).isPresent()) {
            // The volume is not touched for a claim that would be refused.
            if (api.rehearse(resource, subject.key(), object) instanceof Answer.Refused refused) {
                var _ = refused.orThrow();
            }
            volumes.makeReadyFor(subject, object);
        } else if (needsDefaultAccount(subject, object) && namespacesAwaited.add(namespace)) {
            Subject account = Subject.of("ServiceAccount", namespace, "default");
            var _ = await(() -> api.find(account.kind(), account.key()).isPresent());
        }
    }

    /** A new namespace gets that from a controller, a moment later. */
    private static boolean needsDefaultAccount(Subject subject, JsonNode object) {
        return (subject.kind().is("Pod")
                        && object.at("/spec/serviceAccountName").asText().equals("default"))
                || (subject.kind().is("Secret") && FreshCopy.accountOf(object).equals("default"));
    }

    /** The live object keeps its identity, its owners and its finalizers. */
    Fate overwrite(Fate planned, StoredObject stored) {
        Subject subject = planned.subject();
        Resource resource = resourceOf(subject, stored);
        var replaced = new ArrayList<JsonNode>();
        JsonNode made = ObjectApi.despiteConflicts(() -> {
                    JsonNode live = api.find(resource, subject.key())
                            .orElseThrow(() -> Failure.of("it was deleted meanwhile", "run this again"));
                    ObjectNode object =
                            FreshCopy.of(subject.kind(), stored.tree()).put("apiVersion", resource.apiVersion());
                    keep(live, object, "/metadata", "uid", "resourceVersion", "ownerReferences", "finalizers");
                    keepWhatWasAssigned(subject.kind(), live, object);
                    replaced.add(live.at("/metadata/resourceVersion"));
                    return send(subject, object, form -> api.replace(resource, subject.key(), form));
                })
                .orThrow();
        // What is left of a difference may be the server's own doing, and then it has written nothing.
        boolean same = replaced.contains(made.at("/metadata/resourceVersion"));
        return (same ? Fate.of(subject, Result.EXISTS) : planned).noting(alterations(subject, stored, made));
    }

    /** The server lets none of this be changed, or would have it made anew. */
    private static void keepWhatWasAssigned(Kind kind, JsonNode live, ObjectNode object) {
        if (kind.is("Service") && !object.at("/spec/type").asText().equals("ExternalName")) {
            keep(live, object, "/spec", "clusterIP", "clusterIPs");
        } else if (kind.is("Job")) {
            keep(live, object, "/spec", "selector");
            keep(live, object, "/spec/template/metadata", "labels");
        } else if (kind.is("Secret") && FreshCopy.isToken(live)) {
            keep(live, object, "", "data");
        } else if (kind.is("Deployment")) {
            keep(live, object, "/metadata/annotations", "deployment.kubernetes.io/revision");
        }
    }

    private static void keep(JsonNode live, ObjectNode object, String pointer, String... names) {
        for (ObjectNode part : Json.objectsAt(object, pointer)) {
            for (String name : names) {
                part.remove(name);
                Optional.ofNullable(live.at(pointer).get(name)).ifPresent(value -> part.set(name, value));
            }
        }
    }

    private static Answer send(Subject subject, ObjectNode object, Function<JsonNode, Answer> request) {
        return subject.kind().is("Service") ? ServiceAddresses.send(object, request) : request.apply(object);
    }

    private void awaitDefinition(Subject subject, StoredObject stored) {
        Kind defined = Kind.defined(stored.tree());
        boolean hasVersions = stored.tree()
                .at("/spec/versions")
                .valueStream()
                .anyMatch(version -> version.path("served").asBoolean());
        boolean served = !hasVersions
                || await(() -> {
                    api.forgetResources();
                    return api.resource(defined).isPresent();
                });
        if (!served) {
            throw Failure.of(
                    "it was created, but its kind was not served within " + Text.duration(PATIENCE),
                    "see `kubectl describe crd " + subject.key().name() + "`");
        }
    }

    /** Gives an object the owners that were made after it. */
    Fate tieToOwners(Fate fate, StoredObject stored) {
        Subject subject = fate.subject();
        try {
            Owners.Found found = owners.of(subject, stored.tree());
            boolean changed = !found.references().isEmpty()
                    && amend(subject, stored, live -> Owners.adding(found.references(), live));
            return (changed && fate.result() == Result.EXISTS ? fate.as(Result.OVERWRITTEN) : fate)
                    .noting(found.lacking().stream()
                            .map(owner -> "it no longer has " + owner + " as an owner")
                            .toList());
        } catch (Failure e) {
            return fate.despite(Failure.of("it lacks its owners: " + e.problem(), "a run with --overwrite adds them"));
        }
    }

    /** Returns whether there was anything to change. */
    private boolean amend(Subject subject, StoredObject stored, Function<JsonNode, Optional<ObjectNode>> patch) {
        Resource resource = resourceOf(subject, stored);
        JsonNode unchanged = Json.object();
        Answer answer = ObjectApi.despiteConflicts(() -> {
            JsonNode live =
                    api.find(resource, subject.key()).orElseThrow(() -> Failure.of("something deleted it at once"));
            return patch.apply(live)
                    .map(change -> api.patch(resource, subject.key(), live, change))
                    .orElse(new Answer.Stored(unchanged));
        });
        return !answer.orThrow().equals(unchanged);
    }

    private Resource resourceOf(Subject subject, StoredObject stored) {
        return api.resource(subject.kind(), Planner.versionsOf(stored)).orElseThrow(() -> Planner.notServed(stored));
    }

    private static List<String> alterations(Subject subject, StoredObject stored, JsonNode made) {
        List<String> paths = FreshCopy.differences(subject.kind(), stored.tree(), made);
        return paths.isEmpty() ? List.of() : List.of("it differs from the snapshot in " + Text.some(paths));
    }

    private static boolean await(BooleanSupplier condition) {
        for (long start = System.nanoTime(); System.nanoTime() - start < PATIENCE.toNanos(); Interrupted.sleep(POLL)) {
            if (condition.getAsBoolean()) {
                return true;
            }
        }
        return false;
    }
}
