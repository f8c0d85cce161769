package io.etcdsnapshot.cli;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.backup.Verification;
import io.etcdsnapshot.backup.Verify;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.option.Concern;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "verify",
        header = "Read stored snapshots in full, and check that they would restore.",
        description = """
                It checks the zip and the SHA-256 checksum of each copy, all of them by default, and exits 1 if any is
                bad. It warns of a snapshot that needs another server token than today's. It works with etcd and the
                API server down.
                """,
        footer = {"sudo etcd-snapshot verify", "sudo etcd-snapshot verify --store s3 on-demand-server-1-1700000000"})
final class VerifyCommand implements Subcommand {
    @Mixin
    private final StoreOption store = new StoreOption();

    @Parameters(paramLabel = "[NAME...]")
    private List<String> names = List.of();

    @Override
    public Set<Concern> concerns() {
        return Set.of(Concern.SERIES, Concern.TOKEN);
    }

    @Override
    public Conclusion run(Invocation call) {
        Verify.Result result = call.wiring().verify().run(names, call.filter(store), copy -> call.printRow(line(copy)));
        var failures = new ArrayList<>(result.unlisted());
        failures.addAll(result.missing());
        call.print(
                () -> "",
                () -> Results.withErrors(
                        Json.object().set("copies", Json.array(result.copies(), VerifyCommand::json)), failures));

        List<Verification> bad = result.copies().stream()
                .filter(not(Verification.Good.class::isInstance))
                .toList();
        if (!bad.isEmpty()) {
            String cure = bad.stream().anyMatch(Verification.Damaged.class::isInstance)
                    ? "take a new snapshot, and delete those marked BAD by their location"
                    : "they could not be read, so try again";
            failures.add(Failure.of(bad.size() + " of " + result.copies().size() + " copies failed the check", cure));
            return Conclusion.ofCheck(failures);
        } else if (result.copies().isEmpty() && failures.isEmpty()) {
            call.console().warn("There are no snapshots to verify.");
        }
        return Conclusion.of(
                failures, result.missing().isEmpty() && !result.copies().isEmpty());
    }

    private static String line(Verification verification) {
        return switch (verification) {
            case Verification.Good good -> "ok  " + good.copy().location();
            case Verification.Damaged(var copy, var problem) -> "BAD " + copy.location() + ": " + problem;
            case Verification.Unreadable(var copy, var cause) -> "ERR " + copy.location() + ": " + cause.sentence();
        };
    }

    private static JsonNode json(Verification verification) {
        ObjectNode json = Results.of(verification.copy()).put("ok", verification instanceof Verification.Good);
        return switch (verification) {
            case Verification.Good good ->
                json.put("checksum", good.checksum()).put("otherToken", good.needsAnotherToken());
            case Verification.Damaged damaged -> json.put("damaged", true).put("problem", damaged.problem());
            case Verification.Unreadable unreadable ->
                json.put("damaged", false).put("problem", unreadable.cause().sentence());
        };
    }
}
