package io.etcdsnapshot.recover.rule;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A copy of a namespace runs beside its original, and must take nothing from it. */
public final class CopyRisks {
    /** The kinds of volume that are a Pod's own, or its namespace's. Any other names storage that the original has too. */
    private static final Set<String> UNSHARED = Set.of(
            "name",
            "configMap",
            "secret",
            "emptyDir",
            "projected",
            "downwardAPI",
            "persistentVolumeClaim",
            "ephemeral",
            "image");

    private static final List<String> ROUTES =
            List.of("Ingress", "HTTPRoute", "GRPCRoute", "TLSRoute", "IngressRoute", "HTTPProxy", "Route");

    /** On writing an object, which may be a copy. */
    public static Ruling rulingOn(Candidate candidate) {
        Optional<Subject> original = candidate.original();
        if (original.isEmpty()) {
            return Ruling.write();
        }
        List<String> mentions = candidate.scene().past().mentionsIn(candidate.subject(), candidate.object());
        return rulingOnCopy(candidate, original.get())
                .and(() -> mentions.isEmpty()
                        ? Ruling.write()
                        : Ruling.write("it still says " + original.get().home() + " in " + Text.some(mentions)));
    }

    private static Ruling rulingOnCopy(Candidate candidate, Subject original) {
        Kind kind = candidate.subject().kind();
        if (HelmRelease.isRecord(candidate.subject())) {
            return new Ruling.Skip("Helm's history is of the original, and a rollback would write there");
        } else if (candidate.rule() instanceof VolumeSnapshotRule) {
            return new Ruling.Skip("its contents are the original's");
        } else if (kind.is("PersistentVolumeClaim")) {
            return onClaim(candidate, original);
        } else if (ROUTES.contains(kind.name())
                && candidate.scene().live(original).isPresent()) {
            return Ruling.unlessNamed(candidate, "it has the original's hosts and paths, and may get its traffic");
        }
        List<String> shared = sharedVolumesOf(candidate);
        return shared.isEmpty()
                ? Ruling.write()
                : Ruling.unlessNamed(
                        candidate, "it may write to the original's data, in the volume " + Text.some(shared));
    }

    /** A volume that someone has freed goes to the first claim of its class. */
    private static Ruling onClaim(Candidate claim, Subject original) {
        Past past = claim.scene().past();
        String storageClass = claim.object().at("/spec/storageClassName").asText();
        return claim.scene().allLive("PersistentVolume", "").stream()
                .filter(live -> !live.path("spec").has("claimRef")
                        && live.at("/spec/storageClassName").asText().equals(storageClass))
                .map(live -> Subject.of(
                        "PersistentVolume", "", live.at("/metadata/name").asText()))
                .filter(volume -> past.objectOf(volume)
                        .flatMap(VolumeRule::claimOf)
                        .filter(holder -> holder.namespace().equals(original.namespace()))
                        .isPresent())
                .findFirst()
                .map(volume -> Ruling.hold(
                        "it could be given the volume " + volume.name() + ", which is free and has the original's data",
                        "reserve that with a claimRef, and run this again"))
                .orElse(Ruling.write("it gets a new, empty volume"));
    }

    private static List<String> sharedVolumesOf(Candidate candidate) {
        JsonNode pod = candidate.rule() instanceof WorkloadRule workload
                ? workload.podSpecOf(candidate.object())
                : MissingNode.getInstance();
        Set<String> written = pod.findValues("volumeMounts").stream()
                .flatMap(JsonNode::valueStream)
                .filter(mount -> !mount.path("readOnly").asBoolean())
                .map(mount -> mount.path("name").asText())
                .collect(toSet());
        return pod.path("volumes")
                .valueStream()
                .filter(volume -> volume.propertyStream()
                        .anyMatch(source -> !UNSHARED.contains(source.getKey())
                                && !source.getValue().path("readOnly").asBoolean()))
                .map(volume -> volume.path("name").asText())
                .filter(written::contains)
                .toList();
    }

    private CopyRisks() {}
}
