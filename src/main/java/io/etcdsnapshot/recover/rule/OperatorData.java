package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Which of a namespace's Secrets, ConfigMaps and claims belong to which custom resource. */
final class OperatorData {
    record In(String namespace) implements Scene.Survey<OperatorData> {
        @Override
        public OperatorData of(Scene scene) {
            return new OperatorData(namespace, scene);
        }
    }

    private static final Pattern WORD = Pattern.compile("[^-.]+");

    private final Map<Subject, List<Subject>> byOwner = new HashMap<>();
    private final Map<String, Subject> secrets = new HashMap<>();
    /** Not every operator owns the Secrets that it makes, but it puts its resource's name into theirs. */
    private final Map<String, List<Subject>> secretsByPartOfName = new HashMap<>();

    private final List<Subject> unreadable = new ArrayList<>();

    private OperatorData(String namespace, Scene scene) {
        Past past = scene.past();
        for (Subject secret : past.all("Secret", namespace)) {
            if (!HelmRelease.isRecord(secret)) {
                secrets.put(secret.name(), secret);
                partsOf(secret.name()).forEach(part -> add(secretsByPartOfName, part, List.of(secret)));
                past.objectOf(secret)
                        .ifPresentOrElse(
                                object -> note(secret, object, List.of(secret), past), () -> unreadable.add(secret));
            }
        }
        for (String kind : List.of("ConfigMap", "PersistentVolumeClaim", "StatefulSet")) {
            for (Subject subject : past.all(kind, namespace)) {
                past.objectOf(subject)
                        .ifPresent(object -> note(
                                subject,
                                object,
                                subject.kind().is("StatefulSet")
                                        ? StatefulSetRule.storedClaimsOf(object, namespace, scene)
                                        : List.of(subject),
                                past));
            }
        }
    }

    /** Under each owner above an object. A Pod's own claims are scratch space, so the way up ends at one. */
    private void note(Subject subject, JsonNode object, List<Subject> data, Past past) {
        var above = new HashSet<Subject>();
        for (var rest = new ArrayDeque<>(past.ownersOf(subject, object)); !rest.isEmpty(); ) {
            Subject owner = rest.remove();
            if (!owner.kind().is("Pod") && above.add(owner)) {
                add(byOwner, owner, data);
                past.objectOf(owner).ifPresent(next -> rest.addAll(past.ownersOf(owner, next)));
            }
        }
    }

    private static <K> void add(Map<K, List<Subject>> index, K key, List<Subject> data) {
        index.computeIfAbsent(key, _ -> new ArrayList<>()).addAll(data);
    }

    /** Each run of whole words. */
    private static Stream<String> partsOf(String name) {
        List<MatchResult> words = WORD.matcher(name).results().toList();
        return words.stream()
                .flatMap(first -> words.stream()
                        .filter(last -> last.start() >= first.start())
                        .map(last -> name.substring(first.start(), last.end())));
    }

    /** These could be anybody's. */
    List<Subject> unreadableSecrets() {
        return Collections.unmodifiableList(unreadable);
    }

    /** What it owns, and the Secrets that its spec names or that are named for it. */
    List<Subject> of(Candidate resource) {
        var data = new LinkedHashSet<>(byOwner.getOrDefault(resource.subject(), List.of()));
        data.addAll(secretsByPartOfName.getOrDefault(resource.subject().name(), List.of()));

        for (var rest = new ArrayDeque<>(List.of(resource.object().path("spec"))); !rest.isEmpty(); ) {
            JsonNode part = rest.remove();
            part.forEach(rest::add);
            Optional.ofNullable(secrets.get(part.asText())).ifPresent(data::add);
        }
        return List.copyOf(data);
    }
}
