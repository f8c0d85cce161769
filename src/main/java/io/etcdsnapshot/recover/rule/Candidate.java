package io.etcdsnapshot.recover.rule;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.kube.ObjectApi.Resource;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.recover.merge.Shape;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A stored object that may be put back. */
public record Candidate(Subject subject, StoredObject stored, Scene scene) {

    private record DefinedToday(Subject definition) implements Scene.Survey<Optional<Kind>> {
        @Override
        public Optional<Kind> of(Scene scene) {
            return scene.live(definition).map(Kind::defined);
        }
    }

    private record HadStatusApart(Subject definition) implements Scene.Survey<Boolean> {
        @Override
        public Boolean of(Scene scene) {
            return scene.past().objectOf(definition).stream()
                    .flatMap(stored -> stored.at("/spec/versions").valueStream())
                    .anyMatch(version -> version.path("subresources").has("status"));
        }
    }

    private record ShapeOf(Resource resource) implements Scene.Survey<Shape> {
        @Override
        public Shape of(Scene scene) {
            return scene.api()
                    .schemasOf(resource.apiVersion())
                    .flatMap(document -> Shape.of(
                            document, resource.apiVersion(), resource.kind().name()))
                    .orElseThrow(() -> Failure.of(
                            "the API server publishes no schema of its kind, so its lists cannot be merged",
                            "run this again in a minute"));
        }
    }

    /** For a rule to look at an object that the API server has given. */
    public static Candidate ofLive(Subject subject, JsonNode live, Scene scene) {
        var object = new StoredObject(
                subject.key().under(KeyPrefix.USUAL),
                Optional.of(subject.key()),
                (ObjectNode) live,
                live.path("apiVersion").asText(),
                List.of());
        return new Candidate(subject, object, scene);
    }

    public Rule rule() {
        return Rules.of(subject.kind());
    }

    /** It is shared, so whoever would change it takes a copy. */
    public ObjectNode object() {
        return stored.tree();
    }

    /** What it is a copy of, if it goes to another namespace. */
    public Optional<Subject> original() {
        return scene.past().originalOf(subject);
    }

    /** The paths at which a live object is not as this would be made. A copy is meant to get its own addresses and volume. */
    public List<String> differencesFrom(JsonNode live) {
        if (original().isEmpty()) {
            return FreshCopy.differences(subject.kind(), object(), live);
        }
        ObjectNode detached = live.deepCopy();
        rule().detach(detached);
        return FreshCopy.differences(subject.kind(), object(), detached);
    }

    /** Whether it is for the controller that owns it to make and to change. */
    public boolean isLeftTo(Subject controller) {
        return switch (rule().whenControlled()) {
            case LEAVE_UNLESS_NAMED -> !isNamed();
            case LEAVE_TO_BUILT_IN -> !isNamed() || controller.kind().isBuiltIn();
            case RECOVER -> false;
        };
    }

    boolean isNamed() {
        return scene.isNamed(subject);
    }

    /** Where the API server takes it today. The schema of the version in which it was stored is the one that it has passed. */
    public Optional<Resource> resource() {
        Kind kind = subject.kind();
        if (kind.isBuiltIn()) {
            return scene.cluster().resource(kind, List.of(stored.apiVersion(), stored.storedVersion()));
        }
        Optional<Resource> asStored = scene.cluster().resource(kind, List.of(stored.storedVersion()));
        if (asStored.isPresent() || kind.version().isEmpty()) {
            return asStored;
        }
        Optional<Resource> preferred = scene.cluster().resource(kind);
        // Unless a webhook converts them, a kind's versions differ in nothing but their names and what their schemas
        // allow.
        return preferred.filter(_ -> scene.once(new DefinedToday(subject.definition()))
                .filter(today -> !today.version().isEmpty())
                .isPresent());
    }

    public Shape shape() {
        return scene.once(new ShapeOf(resourceToEdit().orElseThrow(this::notServed)));
    }

    /** Where the live object can be read and written back whole. An older version's schema would drop the newer fields. */
    public Optional<Resource> resourceToEdit() {
        Kind kind = subject.kind();
        Optional<Kind> defined =
                kind.isBuiltIn() ? Optional.empty() : scene.once(new DefinedToday(subject.definition()));
        Optional<String> storage =
                defined.flatMap(today -> today.definedVersion("")).map(version -> kind.group() + "/" + version.name());
        if (storage.isEmpty() || storage.get().equals(stored.storedVersion())) {
            return resource();
        } else if (defined.orElseThrow().converted()) {
            throw Failure.of(
                    "it is stored as " + storage.get() + " by now, into which only a webhook can turn "
                            + stored.storedVersion(),
                    "change it yourself, or set it back as a whole with `recover --overwrite`");
        }
        return scene.cluster().resource(kind, List.of(storage.get()));
    }

    /** The same object in another state. */
    public Candidate as(JsonNode other) {
        return new Candidate(subject, stored.with((ObjectNode) other), scene);
    }

    /** What it cannot do without, and what comes along. */
    public Set<Subject> companions() {
        return Stream.concat(rule().needs(this).stream(), rule().brings(this).stream())
                .collect(toSet());
    }

    /** A status is not sent, and a field that holds a zero has most likely never been set. */
    public void requireKnownFields() {
        Optional<String> loss = stored.omission(field -> !field.isInStatus() && !field.zero());
        if (loss.isPresent() && !scene.options().acceptUnknownFields()) {
            throw Failure.of("it has " + loss.get(), "--accept-unknown-fields puts it back without that");
        }
    }

    public Failure notServed() {
        return Failure.of("the API server does not serve it as " + stored.storedVersion());
    }

    /** Whether it is a custom resource whose status is its operator's. Any other custom resource's is the user's data. */
    public boolean keepsStatusApart() {
        if (subject.kind().isBuiltIn()) {
            return false;
        }
        return resource()
                .map(scene.cluster()::keepsStatusApart)
                .orElseGet(() -> scene.once(new HadStatusApart(subject.definition())));
    }

    /** The status to be put back by a write of its own, if there is one. It does not claim to have seen the new object's spec. */
    public Optional<JsonNode> wantedStatus() {
        return scene.options().withStatus()
                        && rule().takesStatus()
                        && !object().path("status").isEmpty()
                        && keepsStatusApart()
                ? Optional.of(FreshCopy.statusOf(object()))
                : Optional.empty();
    }
}
