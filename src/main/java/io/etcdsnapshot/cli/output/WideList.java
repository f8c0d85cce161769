package io.etcdsnapshot.cli.output;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What {@code list --wide} prints. No cell has a space of its own, so that awk can read the table. */
public record WideList(List<StoredCopy> copies, Clock clock) {
    private static final int SHORT_ID = 8;

    public String table(int width) {
        return CopyTable.of(
                width,
                List.of("Name", "Location", "Size", "Created", "Age", "Revision", "Keys", "Cluster", "Verdict"),
                copies,
                StoredCopy::copy,
                this::row);
    }

    public ObjectNode json() {
        return Json.object().set("copies", Json.array(copies, this::json));
    }

    private List<String> row(StoredCopy stored) {
        Copy copy = stored.copy();
        String id = clusterOf(stored).orElse("-");
        return List.of(
                copy.name().toString(),
                copy.location(),
                Text.bytes(copy.size()).replace(" ", ""),
                Console.timestamp(copy.created(), clock.getZone()),
                Text.duration(age(copy)),
                stateOf(stored).map(state -> Long.toString(state.revision())).orElse("-"),
                stateOf(stored).map(state -> Long.toString(state.keys())).orElse("-"),
                id.substring(0, Math.min(id.length(), SHORT_ID)),
                word(stored));
    }

    private JsonNode json(StoredCopy stored) {

        return Results.of(stored.copy())
                .put("ageSeconds", age(stored.copy()).toSeconds())
                .put("revision", stateOf(stored).map(Summary.State::revision).orElse(null))
                .put("keys", stateOf(stored).map(Summary.State::keys).orElse(null))
                .put("cluster", clusterOf(stored).orElse(null))
                .put("verdict", word(stored))
                .put(
                        "problem",
                        verdictOf(stored)
                                .filter(not(Verdict::isGood))
                                .map(Verdict::objection)
                                .orElse(null));
    }

    private Duration age(Copy copy) {
        return Duration.ofSeconds(
                Math.max(0, clock.instant().getEpochSecond() - copy.created().getEpochSecond()));
    }

    private static String word(StoredCopy stored) {
        return switch (verdictOf(stored).orElse(null)) {
            case null -> "unknown";
            case Verdict.Good(boolean checked) -> checked ? "good" : "unchecked";
            case Verdict.Suspect _ -> "suspect";
            case Verdict.Damaged _ -> "damaged";
        };
    }

    /** Empty, as the others below, if its store will not say. */
    private static Optional<Verdict> verdictOf(StoredCopy stored) {
        return Attempt.of(stored::verdict).value();
    }

    private static Optional<Summary.State> stateOf(StoredCopy stored) {
        return Attempt.of(stored::state).value().orElse(Optional.empty());
    }

    private static Optional<String> clusterOf(StoredCopy stored) {
        return stored.originIfTold().cluster().label();
    }
}
