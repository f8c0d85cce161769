package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.text.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/**
 * What speaks against deleting an object that a window has made.
 *
 * @param after the cluster at the end of the window
 * @param outcome what will have become of a live object by then. It is empty for one that is deleted too.
 */
public record DeletionRisks(
        Scene scene,
        Past after,
        Predicate<Subject> isExcluded,
        BiFunction<Subject, JsonNode, Optional<JsonNode>> outcome) {
    private static final List<String> WORKLOADS = List.of(
            "Deployment", "StatefulSet", "DaemonSet", "CronJob", "Job", "ReplicaSet", "ReplicationController", "Pod");

    /** The workloads of a namespace, by what each will still use. */
    private record Users(DeletionRisks risks, String namespace) implements Scene.Survey<Map<Subject, Subject>> {
        @Override
        public Map<Subject, Subject> of(Scene scene) {
            var users = new HashMap<Subject, Subject>();
            for (String kind : WORKLOADS) {
                for (JsonNode live : scene.allLive(kind, namespace)) {
                    Subject user = Subject.of(
                            kind, namespace, live.at("/metadata/name").asText());
                    risks.outcome
                            .apply(user, live)
                            .filter(object -> risks.standsAlone(user, object))
                            .ifPresent(object ->
                                    usesOf(user, object, scene).forEach(used -> users.putIfAbsent(used, user)));
                }
            }
            return users;
        }

        private static Set<Subject> usesOf(Subject user, JsonNode object, Scene scene) {
            var stored = new StoredObject(
                    user.key().under(KeyPrefix.USUAL), Optional.of(user.key()), (ObjectNode) object, "", List.of());
            return new Candidate(user, stored, scene).companions();
        }
    }

    /** Whether the kind holds data or other objects, and so is never deleted. */
    public static boolean holdsData(Kind kind) {
        return kind.is("Namespace", "CustomResourceDefinition", "PersistentVolumeClaim", "PersistentVolume", "Node")
                || kind.group().endsWith("snapshot.storage.k8s.io");
    }

    public Ruling rulingOn(Candidate live) {
        if (live.subject().kind().is("StatefulSet")
                && live.object()
                        .at("/spec/persistentVolumeClaimRetentionPolicy/whenDeleted")
                        .asText()
                        .equals("Delete")
                && !live.object().at("/spec/volumeClaimTemplates").isEmpty()) {
            return Ruling.hold(
                    "its policy would delete its claims with it", "delete it yourself, if that is what you want");
        }
        return rulingOnDependents(live)
                .and(() ->
                        riskOf(live).map(risk -> Ruling.unlessNamed(live, risk)).orElse(Ruling.write()));
    }

    private Ruling rulingOnDependents(Candidate live) {
        List<String> kept = scene
                .once(new Dependents.In(live.subject().namespace()))
                .of(live.stored().uid())
                .stream()
                .filter(each ->
                        holdsData(each.subject().kind()) || isExcluded.test(each.subject()) || wasThereBefore(each))
                .map(each -> each.subject().toString())
                .toList();
        return kept.isEmpty()
                ? Ruling.write()
                : Ruling.hold(
                        "its deletion would take " + Text.some(kept) + " along",
                        "delete it yourself, if that is what you want");
    }

    private boolean wasThereBefore(Dependents.Dependent dependent) {
        return scene.past().has(dependent.subject())
                && scene.past()
                        .storedAt(dependent.subject())
                        .map(StoredObject::uid)
                        .orElse(dependent.uid())
                        .equals(dependent.uid());
    }

    private Optional<String> riskOf(Candidate live) {
        Subject subject = live.subject();
        if (!subject.kind().isBuiltIn()) {
            return Optional.of("its operator cleans up after it, and may delete data")
                    .filter(_ -> !live.stored().metadata().path("finalizers").isEmpty());
        } else if (!subject.kind().is("Secret", "ConfigMap", "ServiceAccount")) {
            return Optional.empty();
        }
        return Optional.ofNullable(
                        scene.once(new Users(this, subject.namespace())).get(subject))
                .map(user -> user + " still uses it")
                .or(() -> after.all("PersistentVolumeClaim", subject.namespace()).stream()
                        .filter(claim ->
                                subject.kind().is("Secret") && !scene.past().has(claim))
                        .findFirst()
                        .map(claim -> "it may be the key to the data in " + claim + ", which is new too"));
    }

    /** What a built-in controller owns follows that, and what any other owns goes when that does. */
    private boolean standsAlone(Subject workload, JsonNode object) {
        return !object.path("metadata").has("deletionTimestamp")
                && after.controllerOf(workload, object)
                        .map(owner -> !owner.kind().isBuiltIn()
                                && scene.live(owner)
                                        .flatMap(live -> outcome.apply(owner, live))
                                        .isPresent())
                        .orElse(true);
    }
}
