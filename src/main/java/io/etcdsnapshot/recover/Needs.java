package io.etcdsnapshot.recover;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.kube.object.StoredObject;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The objects that have to be there before another is made. */
final class Needs {
    private static final List<String> POD_SPECS =
            List.of("/spec", "/spec/template/spec", "/spec/jobTemplate/spec/template/spec");

    private final ClusterState snapshot;
    private @Nullable Map<String, List<Subject>> claimsByStem;

    /** For each namespace that has been looked at. */
    private final Map<String, Map<Subject, List<Subject>>> dependents = new HashMap<>();

    Needs(ClusterState snapshot) {
        this.snapshot = snapshot;
    }

    /** Its namespace and its definition. Whatever ends those ends it too. */
    List<Subject> surroundings(Subject subject) {
        var needs = new ArrayList<Subject>();
        if (!subject.key().namespace().isEmpty()) {
            needs.add(Subject.of("Namespace", "", subject.key().namespace()));
        }
        if (!subject.kind().isBuiltIn()) {
            needs.add(Subject.of("CustomResourceDefinition", "", subject.kind().resource()));
        }
        return inSnapshot(needs.stream());
    }

    /** Without these it would come to harm: a StatefulSet would make empty claims, an operator new passwords, and a token would be deleted. */
    List<Subject> vital(Subject subject, JsonNode object) {
        String namespace = subject.key().namespace();
        if (subject.kind().is("PersistentVolumeClaim")) {
            return inSnapshot(Volumes.of(object).stream());
        } else if (subject.kind().is("Secret") && FreshCopy.isToken(object)) {
            return inSnapshot(Stream.of(Subject.of("ServiceAccount", namespace, FreshCopy.accountOf(object))));
        } else if (subject.kind().is("StatefulSet")) {
            return object.at("/spec/volumeClaimTemplates")
                    .valueStream()
                    .map(template ->
                            namespace + "/" + template.at("/metadata/name").asText() + "-"
                                    + subject.key().name())
                    .flatMap(stem -> claimsByStem().getOrDefault(stem, List.of()).stream())
                    .toList();
        }
        return subject.kind().isBuiltIn() || namespace.isEmpty() ? List.of() : dataOwnedBy(subject);
    }

    /** All that holds data below a custom resource. */
    private List<Subject> dataOwnedBy(Subject owner) {
        Map<Subject, List<Subject>> owned =
                dependents.computeIfAbsent(owner.key().namespace(), this::dependentsIn);
        var below = new LinkedHashSet<Subject>();
        for (var rest = new ArrayDeque<>(List.of(owner)); !rest.isEmpty(); ) {
            owned.getOrDefault(rest.remove(), List.of()).stream()
                    .filter(below::add)
                    .forEach(rest::add);
        }
        return below.stream()
                .flatMap(each -> each.kind().is("StatefulSet")
                        ? snapshot.readable(each.key()).stream().flatMap(set -> vital(each, set.tree()).stream())
                        : Stream.of(each).filter(_ -> each.kind().is(Exemptions.HOLDING_DATA)))
                .distinct()
                .toList();
    }

    /** A Pod's own claims are scratch space, so Pods are left out. */
    private Map<Subject, List<Subject>> dependentsIn(String namespace) {
        var byOwner = new HashMap<Subject, List<Subject>>();
        for (Entry entry : snapshot.keys()
                .sorted(ObjectKey.where(
                        snapshot.prefix(), key -> key.namespace().equals(namespace)))) {
            Subject subject = Subject.at(entry.key(), snapshot);
            if (!subject.kind().is("Pod", "Event") && snapshot.read(entry) instanceof StoredObject object) {
                object.metadata()
                        .path("ownerReferences")
                        .forEach(reference -> subject.owner(reference, snapshot.kinds())
                                .ifPresent(owner -> byOwner.computeIfAbsent(owner, _ -> new ArrayList<>())
                                        .add(subject)));
            }
        }
        return byOwner;
    }

    /** The claims that its Pods mount. Without them, those would only wait. */
    List<Subject> mounted(Subject subject, JsonNode object) {
        return inSnapshot(POD_SPECS.stream()
                .filter(_ -> subject.kind().isBuiltIn())
                .flatMap(spec -> object.at(spec + "/volumes").valueStream())
                .map(volume -> volume.at("/persistentVolumeClaim/claimName").asText())
                .map(claim -> Subject.of("PersistentVolumeClaim", subject.key().namespace(), claim)));
    }

    private List<Subject> inSnapshot(Stream<Subject> subjects) {
        return subjects.filter(subject -> snapshot.has(subject.key())).toList();
    }

    /** A StatefulSet's claims are named for their template, the set, and a number. */
    private Map<String, List<Subject>> claimsByStem() {
        if (claimsByStem == null) {
            Kind claims = BuiltInKinds.named("PersistentVolumeClaim");
            claimsByStem = snapshot.keys().sorted(claims.keysUnder(snapshot.prefix())).stream()
                    .flatMap(entry -> snapshot.objectAt(entry.key()).stream())
                    .filter(key -> key.name().matches(".*-\\d+"))
                    .map(key -> new Subject(claims, key))
                    .collect(groupingBy(claim ->
                            claim.key().namespace() + "/" + claim.key().name().replaceFirst("-\\d+$", "")));
        }
        return claimsByStem;
    }
}
