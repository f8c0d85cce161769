package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.text.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Helm keeps a record of each revision of a release, in a Secret or a ConfigMap. Records of two times, mixed, would
 * tell of two deployed revisions, so the old ones come back only if Helm has written nothing since.
 */
public record HelmRelease(String namespace, String name) implements Scene.Survey<HelmRelease.History> {
    private static final Pattern RECORD = Pattern.compile("sh\\.helm\\.release\\.v1\\.(.+)\\.v(\\d{1,9})");

    /** @param advice what makes Helm agree with the snapshot's objects, if it does not */
    record History(boolean hasMovedOn, Optional<String> advice) {}

    private record Records(String namespace, Past past) implements Scene.Survey<Map<HelmRelease, List<Subject>>> {
        @Override
        public Map<HelmRelease, List<Subject>> of(Scene scene) {
            return Stream.of("Secret", "ConfigMap")
                    .flatMap(kind -> past.all(kind, namespace).stream())
                    .filter(HelmRelease::isRecord)
                    .sorted(Comparator.comparingInt(record -> revisionOf(record.name())))
                    .collect(Collectors.groupingBy(record -> recordedBy(record).orElseThrow()));
        }
    }

    /** Oldest first. */
    List<Subject> recordsIn(Past past, Scene scene) {
        return scene.once(new Records(namespace, past)).getOrDefault(this, List.of());
    }

    /** In the scene's own snapshot. */
    Optional<Subject> deployedIn(Scene scene) {
        Past past = scene.past();
        return recordsIn(past, scene).reversed().stream()
                .filter(record -> past.objectOf(record)
                        .map(HelmRelease::statusOf)
                        .orElse("")
                        .equals("deployed"))
                .findFirst();
    }

    private List<JsonNode> liveRecords(Kind kind, Scene scene) {
        return scene.cluster()
                .metadataIn(
                        new ObjectApi.Resource("v1", kind), namespace, "owner=helm,name=" + name, metadata -> metadata);
    }

    Optional<Subject> lastLive(Kind kind, Scene scene) {
        return lastOf(liveRecords(kind, scene), kind);
    }

    private Optional<Subject> lastOf(List<JsonNode> records, Kind kind) {
        return records.stream()
                .map(record -> record.path("name").asText())
                .max(Comparator.comparingInt(HelmRelease::revisionOf))
                .map(last -> Subject.of(kind, namespace, last));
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
    public static Optional<HelmRelease> of(Subject subject, JsonNode object) {
        JsonNode annotations = object.at("/metadata/annotations");
        return recordedBy(subject)
                .or(() -> Optional.ofNullable(annotations.get("meta.helm.sh/release-name"))
                        .map(name -> new HelmRelease(
                                annotations
                                        .path("meta.helm.sh/release-namespace")
                                        .asText(),
                                name.asText())));
    }

    static Optional<String> adviceOn(Candidate candidate) {
        return of(candidate.subject(), candidate.object()).flatMap(release -> switch (Attempt.of(
                () -> candidate.scene().once(release))) {
            case Attempt.Succeeded<History>(var history) -> history.advice();
            case Attempt.Failed<History>(var cause) ->
                Optional.of("We could not tell whether " + release + " has changed since: " + cause.problem() + ".");
        });
    }

    @Override
    public History of(Scene scene) {
        List<Subject> stored = recordsIn(scene.past(), scene);
        if (stored.isEmpty()) {
            return new History(false, Optional.empty());
        }
        Kind kind = stored.getLast().kind();
        List<JsonNode> live = liveRecords(kind, scene);
        // Helm puts the time of each change to a record into its labels.
        boolean movedOn = live.stream()
                .anyMatch(record -> scene.past()
                        .objectOf(
                                Subject.of(kind, namespace, record.path("name").asText()))
                        .filter(then -> then.at("/metadata/labels").equals(record.path("labels")))
                        .isEmpty());
        if (movedOn) {
            return new History(true, wayBack(lastOf(live, kind).orElseThrow(), scene));
        } else if (live.isEmpty() && !scene.isAskedFor(stored.getLast())) {
            return new History(
                    false,
                    Optional.of("Helm no longer knows " + this + ". To bring its history back too, recover `"
                            + Text.shellCommand(
                                    List.of(kind.plural(), "--selector", "owner=helm,name=" + name, "-n", namespace))
                            + "`."));
        }
        return new History(false, wayOn(stored.getLast(), scene));
    }

    /** If the snapshot was taken while Helm was at work. */
    private Optional<String> wayOn(Subject last, Scene scene) {
        String status = scene.past().objectOf(last).map(HelmRelease::statusOf).orElse("");
        String then = "When the snapshot was taken, " + this + " was " + status + ". ";
        if (status.startsWith("pending-")) {
            String removal = Text.shellCommand(
                    List.of("kubectl", "delete", last.toString(), "-n", namespace, "--ignore-not-found"));
            return Optional.of(then + "Unless Helm is still at work on it, run `" + removal
                    + "` and then `helm upgrade --install`.");
        }
        return status.equals("uninstalling")
                ? Optional.of(then + "To keep it, run " + rollbackTo(last) + ".")
                : Optional.empty();
    }

    /** Empty if Helm is back where it was. */
    private Optional<String> wayBack(Subject last, Scene scene) {
        Optional<JsonNode> record = scene.live(last);
        String changed =
                "Since the snapshot, " + this + " has changed: by Helm's account, revision " + revisionOf(last.name())
                        + " is " + record.map(HelmRelease::statusOf).orElse("gone") + ". ";
        return switch (HelmRollback.of(deployedIn(scene), record, scene)) {
            case HelmRollback.Needless() -> Optional.empty();
            case HelmRollback.Impossible() ->
                Optional.of(changed
                        + "Helm no longer has the snapshot's revision, so go on with `helm upgrade --install`.");
            case HelmRollback.Possible(var deployed, var then, var now) ->
                Optional.of(changed + rollbackAdvice(deployed, then, now));
        };
    }

    private String rollbackAdvice(Subject record, HelmRevision then, HelmRevision now) {
        List<String> atStake = then.claimsAtStakeFrom(now);
        if (!atStake.isEmpty()) {
            return "Go on with `helm upgrade`. A rollback could cost the data of " + Text.some(atStake) + ".";
        }
        List<String> added = now.objectsBeyond(then);
        List<String> removed = then.objectsBeyond(now);
        return "Go on with `helm upgrade`, or take Helm back too with " + rollbackTo(record) + "."
                + (added.isEmpty() ? "" : " That deletes " + Text.some(added) + ".")
                + (removed.isEmpty()
                        ? ""
                        : " Helm 3 needs a second try at that if " + Text.some(removed) + " is back.");
    }

    String rollbackTo(Subject record) {
        return command("rollback", String.valueOf(revisionOf(record.name())));
    }

    /** In backticks. */
    String command(String verb, String... operands) {
        return "`"
                + Text.shellCommand(Stream.of(List.of("helm", verb, name), List.of(operands), List.of("-n", namespace))
                        .flatMap(List::stream)
                        .toList())
                + "`";
    }

    @Override
    public String toString() {
        return "the Helm release " + name + " in " + namespace;
    }
}
