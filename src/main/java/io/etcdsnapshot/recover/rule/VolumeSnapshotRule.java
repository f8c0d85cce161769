package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Made as it was, a VolumeSnapshot would be one of today's disk under the old name. It is bound to its old contents instead. */
final class VolumeSnapshotRule implements Rule {
    /** Its VolumeSnapshotContent, as that was stored. */
    private record Content(Subject subject, JsonNode stored) {
        static Optional<Content> of(Candidate snapshot) {
            JsonNode object = snapshot.object();
            String name = object.at("/status/boundVolumeSnapshotContentName")
                    .asText(object.at("/spec/source/volumeSnapshotContentName").asText());
            Past past = snapshot.scene().past();
            return past.subjectOf(snapshot.stored().apiVersion(), "VolumeSnapshotContent", "", name)
                    .flatMap(subject -> past.objectOf(subject).map(stored -> new Content(subject, stored)))
                    .filter(content ->
                            !SnapshotContentRule.handleOf(content.stored()).isEmpty());
        }

        /** One that has survived can be bound only if it names the snapshot by its handle, and has never been bound. */
        boolean isFree(JsonNode live) {
            JsonNode reference = live.at("/spec/volumeSnapshotRef");
            return live.at("/spec/source/snapshotHandle").asText().equals(SnapshotContentRule.handleOf(stored))
                    && !reference.has("uid")
                    && !Bookkeeping.isDying(live)
                    && Stream.of("name", "namespace")
                            .allMatch(field -> reference
                                    .path(field)
                                    .equals(stored.at("/spec/volumeSnapshotRef").path(field)));
        }

        /** Its own name if that will do, or else the first with a number that will. */
        Subject toBind(Scene scene) {
            return Stream.iterate(1, number -> number + 1)
                    .map(number -> Subject.of(subject.kind(), "", subject.name() + (number == 1 ? "" : "-" + number)))
                    .filter(each -> scene.live(each).map(this::isFree).orElse(true))
                    .findFirst()
                    .orElseThrow();
        }

        Optional<String> doubt(Scene scene) {
            Optional<JsonNode> live = scene.live(subject);
            boolean same =
                    live.map(SnapshotContentRule::handleOf).equals(Optional.of(SnapshotContentRule.handleOf(stored)));
            if (scene.isNamed(subject)) {
                return Optional.empty();
            } else if (scene.isForeign() && !same) {
                return Optional.of("its contents are another cluster's");
            }
            return (same ? live.orElseThrow() : stored)
                            .at("/spec/deletionPolicy")
                            .asText()
                            .equals("Retain")
                    ? Optional.empty()
                    : Optional.of("its contents had the policy Delete, and have probably gone with it");
        }
    }

    @Override
    public Rank rank() {
        return Rank.CLAIMS;
    }

    @Override
    public List<Subject> needs(Candidate candidate) {
        return Content.of(candidate).map(content -> content.subject().definition()).stream()
                .toList();
    }

    @Override
    public WhenControlled whenControlled() {
        return WhenControlled.RECOVER;
    }

    @Override
    public boolean takesOwners() {
        return false;
    }

    @Override
    public Ruling onCreating(Candidate candidate) {
        Optional<Content> content = Content.of(candidate);
        Optional<String> doubt = content.isEmpty()
                ? Optional.of("its contents are not known, so it would be a snapshot of today's disk")
                : content.get().doubt(candidate.scene());
        if (doubt.isEmpty()) {
            return Ruling.write("it is bound to its old contents, under the policy Retain");
        }
        return candidate.scene().options().newVolumes() && !candidate.isNamed()
                ? new Ruling.Skip(doubt.get())
                : Ruling.hold(
                        doubt.get(),
                        "--new-volumes goes on without it"
                                + content.map(known -> ", or recover " + known.subject()
                                                + " by name first if you are sure of them")
                                        .orElse(""));
    }

    @Override
    public Ruling onOverwriting(Candidate candidate, JsonNode live) {
        return new Ruling.Skip(SnapshotContentRule.NEVER_OVERWRITTEN);
    }

    /** One of the same name may have been taken since. */
    @Override
    public Optional<Ruling> onFinding(Candidate candidate, JsonNode live) {
        JsonNode taken = live.at("/status/creationTime");
        return live.at("/spec/source").has("persistentVolumeClaimName")
                        && !live.at("/metadata/uid").equals(candidate.object().at("/metadata/uid"))
                        && !taken.equals(candidate.object().at("/status/creationTime"))
                ? Optional.of(Ruling.hold(
                        "it has been taken anew, and does not hold what it did", "delete it, and run this again"))
                : Optional.empty();
    }

    @Override
    public void clean(ObjectNode snapshot) {
        Json.remove(snapshot, "/spec", List.of("source"));
    }

    @Override
    public void adapt(Candidate candidate, ObjectNode snapshot) {
        Subject content = Content.of(candidate).orElseThrow().toBind(candidate.scene());
        snapshot.withObject("/spec/source").put("volumeSnapshotContentName", content.name());
    }

    @Override
    public Optional<Runnable> preparation(Candidate candidate) {
        Scene scene = candidate.scene();
        Content content = Content.of(candidate).orElseThrow();
        Subject target = content.toBind(scene);
        return scene.live(target).isPresent() ? Optional.empty() : Optional.of(() -> create(content, target, scene));
    }

    private static void create(Content content, Subject target, Scene scene) {
        ObjectApi.Resource resource = scene.api()
                .resource(target.kind())
                .orElseThrow(() -> Failure.of("the API server does not serve VolumeSnapshotContents"));
        ObjectNode object = FreshCopy.of(target.kind(), content.stored()).put("apiVersion", resource.apiVersion());
        object.withObjectProperty("metadata").put("name", target.name());
        SnapshotContentRule.pointAtTheOldSnapshot(content.stored(), object);
        Attempt.failureOf(scene.api().create(resource, target.key(), object, ObjectApi.MANAGER)::orThrow)
                .ifPresent(cause -> {
                    throw cause.within("its contents could not be put back");
                });
    }
}
