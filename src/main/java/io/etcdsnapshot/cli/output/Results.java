package io.etcdsnapshot.cli.output;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.store.SummaryJson;
import io.etcdsnapshot.text.Json;
import java.util.Collection;

/** What several commands' results share. Scripts rely on these keys and columns. */
public final class Results {
    public static ObjectNode of(Copy copy) {
        return Json.object()
                .put("name", copy.name().toString())
                .put("store", copy.store().text())
                .put("location", copy.location())
                .put("size", copy.size())
                .put("created", copy.created().toString());
    }

    /** The running etcd has a name and a revision, and no store. */
    public static ObjectNode of(OpenSnapshot snapshot) {
        return snapshot.copy()
                .map(Results::of)
                .orElseGet(() -> Json.object().put("name", snapshot.name()))
                .put("revision", snapshot.head().revision());
    }

    public static ObjectNode of(Outcome outcome, boolean dryRun) {
        ObjectNode result = Json.object().put("dryRun", dryRun);
        result.set("saved", Json.array(outcome.saved(), Results::of));
        result.set("deleted", Json.view(outcome.deleted(), Results::of));
        result.set(
                "notFound",
                Json.array(
                        outcome.notFound().stream().map(SnapshotName::toString).toList()));
        result.set(
                "retention",
                Json.view(
                        outcome.decisions(),
                        decision ->
                                of(decision.copy()).put("keep", decision.keep()).put("reason", Reasons.of(decision))));
        result.set("suspect", SummaryJson.of(outcome.suspicions()));
        return withErrors(result, outcome.failures());
    }

    public static ObjectNode withErrors(ObjectNode result, Collection<Failure> failures) {
        return result.set(
                "errors", Json.array(failures.stream().map(Failure::sentence).toList()));
    }

    private Results() {}
}
