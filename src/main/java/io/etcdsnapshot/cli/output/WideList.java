package io.etcdsnapshot.cli.output;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.catalog.Standing;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.time.Clock;
import java.time.Duration;
import java.util.List;

/** What {@code list --wide} prints. No cell has a space of its own, so that awk can read the table. */
public record WideList(List<Standing> standings, Clock clock) {
    private static final int SHORT_ID = 8;

    public String table(int width) {
        return CopyTable.of(
                width,
                List.of("Name", "Location", "Size", "Created", "Age", "Revision", "Keys", "Cluster", "Verdict"),
                standings,
                Standing::copy,
                this::row);
    }

    public ObjectNode json() {
        return Json.object().set("copies", Json.array(standings, this::json));
    }

    private List<String> row(Standing standing) {
        Copy copy = standing.copy();
        String id = standing.clusterId();
        return List.of(
                copy.name().toString(),
                copy.location(),
                Text.bytes(copy.size()).replace(" ", ""),
                Console.timestamp(copy.created(), clock.getZone()),
                Text.duration(age(copy)),
                standing.state().map(state -> Long.toString(state.revision())).orElse("-"),
                standing.state().map(state -> Long.toString(state.keys())).orElse("-"),
                id.isEmpty() ? "-" : id.substring(0, Math.min(id.length(), SHORT_ID)),
                word(standing));
    }

    private JsonNode json(Standing standing) {

        return Results.of(standing.copy())
                .put("ageSeconds", age(standing.copy()).toSeconds())
                .put("revision", standing.state().map(Summary.State::revision).orElse(null))
                .put("keys", standing.state().map(Summary.State::keys).orElse(null))
                .put("cluster", standing.clusterId().isEmpty() ? null : standing.clusterId())
                .put("verdict", word(standing))
                .put(
                        "problem",
                        standing.verdict()
                                .filter(not(Verdict::isGood))
                                .map(Verdict::objection)
                                .orElse(null));
    }

    private Duration age(Copy copy) {
        return Duration.ofSeconds(
                Math.max(0, clock.instant().getEpochSecond() - copy.created().getEpochSecond()));
    }

    private static String word(Standing standing) {
        return switch (standing.verdict().orElse(null)) {
            case null -> "unknown";
            case Verdict.Good(boolean checked) -> checked ? "good" : "unchecked";
            case Verdict.Suspect _ -> "suspect";
            case Verdict.Damaged _ -> "damaged";
        };
    }
}
