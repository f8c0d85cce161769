package io.etcdsnapshot.cli.output;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.text.Json;
import java.util.Collection;

/** The JSON that several commands' results share. Scripts rely on these keys. */
public final class Results {
    public static ObjectNode of(Copy snapshot) {
        return Json.object()
                .put("name", snapshot.name())
                .put("store", snapshot.storage().id())
                .put("location", snapshot.location())
                .put("size", snapshot.size())
                .put("created", snapshot.created().toString());
    }

    public static ObjectNode of(Outcome outcome, boolean dryRun) {
        ObjectNode result = Json.object().put("dryRun", dryRun);
        result.set("saved", Json.array(outcome.saved(), Results::of));
        result.set("deleted", Json.array(outcome.deleted(), Results::of));
        result.set("notFound", Json.array(outcome.notFound()));
        result.set(
                "retention",
                Json.array(
                        outcome.verdicts(),
                        verdict -> of(verdict.snapshot())
                                .put("keep", verdict.keep())
                                .put("reason", verdict.reason())));
        return withErrors(result, outcome.failures());
    }

    public static ObjectNode withErrors(ObjectNode result, Collection<Failure> failures) {
        return result.set(
                "errors", Json.array(failures.stream().map(Failure::sentence).toList()));
    }

    private Results() {}
}
