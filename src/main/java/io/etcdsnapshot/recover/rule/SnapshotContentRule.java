package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.Optional;

/** A VolumeSnapshotContent. Made as it was, it would have the driver take a new snapshot, so it names the old one instead. */
final class SnapshotContentRule implements Rule {
    static final String NEVER_OVERWRITTEN = "volume snapshots are never overwritten";

    /** The storage system's name for the snapshot. Empty if that had not been taken yet. */
    static String handleOf(JsonNode content) {
        return content.at("/status/snapshotHandle")
                .asText(content.at("/spec/source/snapshotHandle").asText());
    }

    /** Should the cluster have been wrong about whose snapshot that is, it at least never deletes it. */
    static void pointAtTheOldSnapshot(JsonNode stored, ObjectNode content) {
        ObjectNode spec = content.withObjectProperty("spec").put("deletionPolicy", "Retain");
        spec.putObject("source").put("snapshotHandle", handleOf(stored));
        Json.remove(spec, "/volumeSnapshotRef", List.of("uid", "resourceVersion"));
        Bookkeeping.removeAnnotations(content, List.of("snapshot.storage.kubernetes.io/volumesnapshot-being-deleted"));
        content.remove("status");
    }

    @Override
    public Rank rank() {
        return Rank.VOLUMES;
    }

    @Override
    public Optional<String> reasonToSkip(Subject subject, JsonNode stored, Past past) {
        return Optional.of("it comes back with its VolumeSnapshot");
    }

    @Override
    public boolean takesOwners() {
        return false;
    }

    @Override
    public Ruling onCreating(Candidate candidate) {
        return handleOf(candidate.object()).isEmpty()
                ? Ruling.hold("its snapshot had not been taken yet, so it would be one of today's disk", "")
                : Ruling.write("it names its old snapshot, and gets the policy Retain");
    }

    @Override
    public Ruling onOverwriting(Candidate candidate, JsonNode live) {
        return new Ruling.Skip(NEVER_OVERWRITTEN);
    }

    @Override
    public void adapt(Candidate candidate, ObjectNode content) {
        pointAtTheOldSnapshot(candidate.object(), content);
    }
}
