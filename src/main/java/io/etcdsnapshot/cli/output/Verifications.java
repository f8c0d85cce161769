package io.etcdsnapshot.cli.output;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.store.SummaryJson;
import io.etcdsnapshot.text.Json;
import java.util.Optional;

/** What {@code verify} prints of each copy. Scripts rely on the first word of a line, and on the keys. */
public final class Verifications {
    private static final String UNSEALED =
            "it is a member's own database, whose pages hold, but it has no checksum and so does not restore as it is";

    private static final String UNOPENED = " (encrypted; only its stored bytes were checked, against its summary)";

    public static String line(Verification verification) {
        String word = switch (verification) {
            case Verification.Intact intact -> intact.isGood() ? "ok " : "SUSPECT";
            case Verification.Damaged _, Verification.Unsealed _ -> "BAD";
            case Verification.Encrypted closed ->
                !closed.isChecked() ? "ERR" : closed.suspicions().isEmpty() ? "ok " : "SUSPECT";
            case Verification.Unreadable unreadable -> unreadable.isArchived() ? "ARCHIVED" : "ERR";
        };
        return word + " " + verification.copy().location()
                + problem(verification)
                        .map(why -> ": " + why)
                        .orElse(verification instanceof Verification.Encrypted ? UNOPENED : "");
    }

    public static JsonNode json(Verification verification) {
        Optional<String> problem = problem(verification);
        ObjectNode json = Results.of(verification.copy()).put("ok", problem.isEmpty());
        problem.ifPresent(why -> json.put("damaged", verification instanceof Verification.Damaged)
                .put("problem", why));
        switch (verification) {
            case Verification.Intact intact -> {
                json.put("checksum", intact.checksum())
                        .put("otherToken", intact.needsAnotherToken())
                        .set("suspect", SummaryJson.of(intact.summary().suspicions()));
                describe(intact.pageReport(), json);
                if (intact.copy().name().isEncrypted()) {
                    json.put("decrypted", true);
                }
            }
            case Verification.Unsealed unsealed -> describe(unsealed.pageReport(), json.put("memberFile", true));
            case Verification.Unreadable unreadable -> json.put("archived", unreadable.isArchived());
            case Verification.Encrypted closed -> {
                json.put("decrypted", false)
                        .put("pagesChecked", false)
                        .set("recipients", Json.array(closed.recipients()));
                json.set("suspect", SummaryJson.of(closed.suspicions()));
            }
            case Verification.Damaged _ -> {}
        }
        return json;
    }

    private static Optional<String> problem(Verification verification) {
        return switch (verification) {
            case Verification.Intact intact ->
                intact.isGood()
                        ? Optional.empty()
                        : Optional.of(Suspicion.clause(intact.summary().suspicions()));
            case Verification.Damaged damaged -> Optional.of(damaged.problem());
            case Verification.Unsealed _ -> Optional.of(UNSEALED);
            case Verification.Encrypted closed
            when !closed.isChecked() -> Optional.of(closed.failure().sentence());
            case Verification.Encrypted closed ->
                Optional.of(Suspicion.clause(closed.suspicions())).filter(not(String::isEmpty));
            case Verification.Unreadable unreadable ->
                Optional.of(unreadable.cause().sentence());
        };
    }

    private static void describe(PageReport pageReport, ObjectNode json) {
        json.put("pagesChecked", pageReport instanceof PageReport.Sound);
        if (!(pageReport instanceof PageReport.Sound(var read, var hashes))) {
            return;
        }
        json.put("revision", read.revision())
                .put("compactRevision", read.compacted())
                .put("keys", read.keys())
                .put("rows", read.rows())
                .put("cluster", read.clusterId().isEmpty() ? null : read.clusterId());
        json.set("members", Json.array(read.members(), SummaryJson::of));
        json.set(
                "alarms",
                Json.array(read.alarms().stream().map(Enum::name).sorted().toList()));
        hashes.ifPresent(both -> {
            json.put("hash", both.status());
            both.keyValues().ifPresent(hash -> json.put("hashKV", hash));
        });
    }

    private Verifications() {}
}
