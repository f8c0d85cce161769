package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.kube.LiveObjects;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** All that a rule can look at: the snapshot, the cluster as it is now, and what the operator has asked for. */
public final class Scene {
    /** A question that many objects share. Equal ones are answered once. */
    public interface Survey<T> {
        T of(Scene scene);
    }

    private record Listing(String builtIn, String namespace) implements Survey<List<JsonNode>> {
        @Override
        public List<JsonNode> of(Scene scene) {
            return scene.cluster.resource(BuiltInKinds.named(builtIn)).stream()
                    .flatMap(resource -> scene.cluster.list(resource, namespace).stream())
                    .toList();
        }
    }

    private record Names(ObjectApi.Resource resource, String namespace) implements Survey<Set<String>> {
        @Override
        public Set<String> of(Scene scene) {
            return scene
                    .cluster
                    .metadataIn(
                            resource,
                            namespace,
                            "",
                            metadata -> metadata.path("name").asText())
                    .stream()
                    .collect(Collectors.toUnmodifiableSet());
        }
    }

    private final Past past;
    private final LiveObjects cluster;
    private final Options options;
    private final Set<Subject> asked;
    private final Set<Subject> named;
    private final boolean foreign;
    private final Map<Survey<?>, Lazy<?>> answers = new ConcurrentHashMap<>();

    /** @param foreign whether the snapshot is of another cluster than the API server's */
    public Scene(
            Past past, LiveObjects cluster, Options options, Set<Subject> asked, Set<Subject> named, boolean foreign) {
        this.past = past;
        this.cluster = cluster;
        this.options = options;
        this.asked = asked;
        this.named = named;
        this.foreign = foreign;
    }

    public Past past() {
        return past;
    }

    public LiveObjects cluster() {
        return cluster;
    }

    /** For the writes, which an export never gets to. */
    public ObjectApi api() {
        return (ObjectApi) cluster;
    }

    /** As above, but in a dry run it stores nothing. */
    public ObjectApi writer() {
        return options.dryRun() ? api().rehearsing() : api();
    }

    public Options options() {
        return options;
    }

    /** A name is how an operator says "this one, I know what I am doing". */
    public boolean isNamed(Subject subject) {
        return named.contains(subject);
    }

    /** As opposed to one that merely comes along. */
    public boolean isAskedFor(Subject subject) {
        return asked.contains(subject);
    }

    boolean isForeign() {
        return foreign;
    }

    public Optional<JsonNode> live(Subject subject) {
        return cluster.find(subject.kind(), subject.key());
    }

    /** As they were when they were first asked for. */
    public List<JsonNode> allLive(String builtIn, String namespace) {
        return once(new Listing(builtIn, namespace));
    }

    /** As above. */
    public Set<String> liveNames(ObjectApi.Resource resource, String namespace) {
        return once(new Names(resource, namespace));
    }

    @SuppressWarnings("unchecked") // Each answer lies under the survey that gave it.
    public <T> T once(Survey<T> survey) {
        return (T) answers.computeIfAbsent(survey, _ -> new Lazy<>(() -> survey.of(this)))
                .get();
    }
}
