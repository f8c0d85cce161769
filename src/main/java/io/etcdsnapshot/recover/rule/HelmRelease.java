package io.etcdsnapshot.recover.rule;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/**
 * Helm keeps a record of each revision of a release, in a Secret or a ConfigMap. Records of two times, mixed, would
 * tell of two deployed revisions, so the old ones come back only if Helm has written nothing since.
 */
public record HelmRelease(String namespace, String name) implements Scene.Survey<HelmRelease.History> {
    private static final Pattern RECORD = Pattern.compile("sh\\.helm\\.release\\.v1\\.(.+)\\.v(\\d{1,9})");
    private static final int LARGEST_RECORD = 64 << 20;

    /** @param advice what makes Helm agree with the snapshot's objects, if it does not */
    record History(boolean hasMovedOn, Optional<String> advice) {}

    private record Records(String namespace) implements Scene.Survey<Map<HelmRelease, List<Subject>>> {
        @Override
        public Map<HelmRelease, List<Subject>> of(Scene scene) {
            return Stream.of("Secret", "ConfigMap")
                    .flatMap(kind -> scene.past().all(kind, namespace).stream())
                    .filter(HelmRelease::isRecord)
                    .sorted(Comparator.comparingInt(record -> revisionOf(record.name())))
                    .collect(Collectors.groupingBy(record -> recordedBy(record).orElseThrow()));
        }
    }

    public static boolean isRecord(Subject subject) {
        return recordedBy(subject).isPresent();
    }

    private static Optional<HelmRelease> recordedBy(Subject subject) {
        Matcher name = RECORD.matcher(subject.name());
        return subject.kind().is("Secret", "ConfigMap") && name.matches()
                ? Optional.of(new HelmRelease(subject.namespace(), name.group(1)))
                : Optional.empty();
    }

    private static int revisionOf(String record) {
        Matcher name = RECORD.matcher(record);
        return name.matches() ? Integer.parseInt(name.group(2)) : 0;
    }

    /** Such as {@code deployed}. */
    public static String statusOf(JsonNode record) {
        return record.at("/metadata/labels/status").asText();
    }

    /** On writing a Secret or a ConfigMap, which may be a record. */
    static Ruling rulingOnRecord(Candidate candidate) {
        Optional<HelmRelease> release = recordedBy(candidate.subject());
        String why;
        if (release.isPresent() && candidate.scene().once(release.get()).hasMovedOn()) {
            why = "Helm has changed its release since, and its history is left as it is";
        } else if (release.isPresent() && statusOf(candidate.object()).startsWith("pending-")) {
            why = "Helm was still at work on that revision, and would wait for it for ever";
        } else {
            return Ruling.write();
        }
        return candidate.isNamed() ? Ruling.hold(why, "") : new Ruling.Skip(why);
    }

    /** For a record, or an object that Helm has made. */
    static Optional<String> adviceOn(Candidate candidate) {
        JsonNode annotations = candidate.object().at("/metadata/annotations");
        return recordedBy(candidate.subject())
                .or(() -> Optional.ofNullable(annotations.get("meta.helm.sh/release-name"))
                        .map(name -> new HelmRelease(
                                annotations
                                        .path("meta.helm.sh/release-namespace")
                                        .asText(),
                                name.asText())))
                .flatMap(release -> switch (Attempt.of(() -> candidate.scene().once(release))) {
                    case Attempt.Succeeded<History>(var history) -> history.advice();
                    case Attempt.Failed<History>(var cause) ->
                        Optional.of("We could not tell whether " + release + " has changed since: " + cause.problem()
                                + ".");
                });
    }

    @Override
    public History of(Scene scene) {
        List<Subject> stored = scene.once(new Records(namespace)).getOrDefault(this, List.of());
        if (stored.isEmpty()) {
            return new History(false, Optional.empty());
        }
        Kind kind = stored.getLast().kind();
        List<JsonNode> live = scene.api()
                .metadataIn(
                        new ObjectApi.Resource("v1", kind), namespace, "owner=helm,name=" + name, metadata -> metadata);
        // Helm puts the time of each change to a record into its labels.
        boolean movedOn = live.stream()
                .anyMatch(record -> scene.past()
                        .objectOf(
                                Subject.of(kind, namespace, record.path("name").asText()))
                        .filter(then -> then.at("/metadata/labels").equals(record.path("labels")))
                        .isEmpty());
        if (movedOn) {
            int today = live.stream()
                    .mapToInt(record -> revisionOf(record.path("name").asText()))
                    .max()
                    .orElseThrow();
            return new History(
                    true,
                    Optional.of("Since the snapshot, " + this + " has gone on to revision " + today
                            + ", and `helm get` describes that one. " + wayBack(stored, scene)));
        }
        String status = scene.past()
                .objectOf(stored.getLast())
                .map(HelmRelease::statusOf)
                .orElse("");
        return new History(
                false,
                status.startsWith("pending-") || status.equals("uninstalling")
                        ? Optional.of("When the snapshot was taken, " + this + " was " + status
                                + ". Run `helm upgrade --install` for it, or recover from an earlier moment.")
                        : Optional.empty());
    }

    private String wayBack(List<Subject> stored, Scene scene) {
        for (Subject record : stored.reversed()) {
            Optional<JsonNode> then = scene.past()
                    .objectOf(record)
                    .filter(object -> statusOf(object).equals("deployed"));
            // After a reinstall, the same number is another revision.
            if (then.flatMap(HelmRelease::contentOf)
                    .filter(content ->
                            scene.live(record).flatMap(HelmRelease::contentOf).equals(Optional.of(content)))
                    .isPresent()) {
                List<String> command =
                        List.of("helm", "rollback", name, String.valueOf(revisionOf(record.name())), "-n", namespace);
                return "To take Helm back to the snapshot too, run `" + Text.shellCommand(command) + "`.";
            }
        }
        return "Helm no longer has the snapshot's revision, so to take it back too, run `helm upgrade` with the chart and values of that time.";
    }

    /** The values and the manifest, which stay the same when a revision is superseded. */
    private static Optional<List<JsonNode>> contentOf(JsonNode record) {
        byte[] data = record.at("/data/release").asText().getBytes(UTF_8);
        InputStream text = new ByteArrayInputStream(data);
        if (record.path("kind").asText().equals("Secret")) {
            text = Base64.getDecoder().wrap(text);
        }
        try (var json = new GZIPInputStream(Base64.getDecoder().wrap(text))) {
            JsonNode release = Json.parse(json.readNBytes(LARGEST_RECORD));
            return release.has("manifest")
                    ? Optional.of(List.of(release.path("config"), release.path("manifest")))
                    : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    @Override
    public String toString() {
        return "the Helm release " + name + " in " + namespace;
    }
}
