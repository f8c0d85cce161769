package io.etcdsnapshot.cli.output;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.drill.DrillResult;
import io.etcdsnapshot.drill.Drills;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What {@code drill} prints. Scripts rely on the keys. */
public final class DrillReport {
    public static String text(int width, Drills drills) {
        return drills.results().stream().map(drill -> text(width, drill)).collect(joining("\n"))
                + drills.neverProved().stream()
                        .map(gap -> Text.printable(sentence(gap)) + "\n")
                        .collect(joining("", drills.neverProved().isEmpty() ? "" : "\n", ""));
    }

    private static String sentence(Drills.Unproved gap) {
        return "Never proved: "
                + switch (gap.claim()) {
                    case OPENS ->
                        "that the copies in the store " + gap.store()
                                + " can be decrypted. Drill it on a machine that has the key.";
                    case BOOTS ->
                        "that an etcd starts on a snapshot from the store " + gap.store()
                                + ". Drill it with --etcd-binary.";
                };
    }

    private static String text(int width, DrillResult drill) {
        String subject = drill.source().map(source -> source.copy().location()).orElse("no snapshot");
        return Text.printable("Store " + drill.store() + ": " + subject) + "\n"
                + Table.of(
                        width,
                        List.of("Step", "Result", "Took", "Detail"),
                        drill.stages(),
                        stage -> List.of(stage.name(), word(stage), seconds(stage) + "s", stage.detail()))
                + drill.passedOver().stream()
                        .map(bad -> Text.printable(bad.sentence()) + "\n")
                        .collect(joining())
                + verdict(drill) + "\n";
    }

    private static String verdict(DrillResult drill) {
        if (!drill.passed()) {
            return "Failed.";
        }
        return drill.booted()
                ? "Passed: a real etcd started on this snapshot, and served its keys."
                : "Passed, but no etcd was started on this snapshot.";
    }

    private static BigDecimal seconds(DrillResult.Stage stage) {
        return BigDecimal.valueOf(stage.took().toMillis(), 3);
    }

    private static String word(DrillResult.Stage stage) {
        return stage.result().name().toLowerCase(Locale.ROOT);
    }

    /** The revision and the keys at the top are those of the newest snapshot. */
    public static ObjectNode json(Drills run, Instant time) {
        List<DrillResult> drills = run.results();
        Optional<Contents> newest = drills.stream()
                .flatMap(drill -> drill.source().stream())
                .max(comparing(source -> source.copy().created()))
                .flatMap(source -> source.pageReport().contents());
        ObjectNode json = Json.object()
                .put("time", time.truncatedTo(ChronoUnit.SECONDS).toString())
                .put("ok", drills.stream().allMatch(DrillResult::passed))
                .put("booted", drills.stream().allMatch(DrillResult::booted));
        with(newest, json).set("drills", Json.array(drills, DrillReport::json));
        return json.set(
                "neverProved",
                Json.array(
                        run.neverProved(),
                        gap -> Json.object()
                                .put("store", gap.store().text())
                                .put("claim", gap.claim().name().toLowerCase(Locale.ROOT))));
    }

    private static JsonNode json(DrillResult drill) {
        ObjectNode json = Json.object()
                .put("store", drill.store().text())
                .put("ok", drill.passed())
                .put("booted", drill.booted());
        json.set(
                "source",
                drill.source()
                        .map(source -> Results.of(source.copy()).put("checksum", source.checksum()))
                        .orElse(null));
        json.set(
                "passedOver",
                Json.array(drill.passedOver(), bad -> Results.of(bad.copy()).put("problem", bad.why())));
        return with(drill.contents(), json)
                .set(
                        "steps",
                        Json.array(
                                drill.stages(),
                                stage -> Json.object()
                                        .put("step", stage.name())
                                        .put("result", word(stage))
                                        .put("durationSeconds", seconds(stage))
                                        .put("detail", stage.detail())));
    }

    private static ObjectNode with(Optional<Contents> contents, ObjectNode json) {
        return json.put("revision", contents.map(Contents::revision).orElse(null))
                .put("keys", contents.map(Contents::keys).orElse(null));
    }

    private DrillReport() {}
}
