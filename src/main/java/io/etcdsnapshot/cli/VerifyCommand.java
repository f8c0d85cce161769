package io.etcdsnapshot.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.backup.Verification;
import io.etcdsnapshot.backup.Verify;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.option.Flag;
import io.etcdsnapshot.cli.option.Manual;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.cli.output.OutputFormat;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.stream.Stream;

final class VerifyCommand implements Command {
    @Override
    public Manual manual() {
        return new Manual(
                List.of("verify"),
                "[NAME...]",
                "Read stored snapshots in full, and check that they would restore.",
                """
                It checks the zip and the SHA-256 checksum of each copy, all of them by default, and exits 1 if any
                is bad. It warns of a snapshot that needs another server token than today's. It works with etcd and
                the API server down.
                """,
                List.of(Flag.STORE),
                List.of(
                        "sudo etcd-snapshot verify",
                        "sudo etcd-snapshot verify --store s3 on-demand-server-1-1700000000"));
    }

    @Override
    public ExitCode run(Invocation call) {
        Console console = call.console();
        Verify.Result result = Verify.run(
                call.resources(),
                call.operands(),
                call.filter(),
                copy -> console.print(call.format() == OutputFormat.TABLE ? Text.printable(line(copy)) + "\n" : ""));
        List<Failure> failures = Stream.concat(result.unlisted().stream(), result.missing().stream())
                .toList();
        String token = call.resources().tokenHash();
        call.print(
                () -> "",
                () -> Results.withErrors(
                        Json.object().set("copies", Json.array(result.inspections(), copy -> json(copy, token))),
                        failures));

        List<Verification.Bad> bad = result.inspections().stream()
                .filter(Verification.Bad.class::isInstance)
                .map(Verification.Bad.class::cast)
                .toList();
        if (!bad.isEmpty()) {
            String cure = bad.stream().anyMatch(Verification.Bad::damaged)
                    ? "take a new snapshot, and delete those marked BAD by their location"
                    : "they could not be read, so try again";
            Failure verdict =
                    Failure.of(bad.size() + " of " + result.inspections().size() + " copies failed the check", cure);
            return call.conclude(
                    Stream.concat(failures.stream(), Stream.of(verdict)).toList(), false);
        } else if (result.inspections().isEmpty() && failures.isEmpty()) {
            console.warn("There are no snapshots to verify.");
        }
        return call.conclude(
                failures, result.missing().isEmpty() && !result.inspections().isEmpty());
    }

    private static String line(Verification copy) {
        return switch (copy) {
            case Verification.Sound _ -> "ok  " + copy.snapshot().location();
            case Verification.Bad(var snapshot, var problem, var damaged) ->
                (damaged ? "BAD " : "ERR ") + snapshot.location() + ": " + problem;
        };
    }

    private static JsonNode json(Verification copy, String token) {
        ObjectNode json = Results.of(copy.snapshot());
        return switch (copy) {
            case Verification.Sound sound ->
                json.put("ok", true)
                        .put("checksum", sound.checksum())
                        .put("otherToken", sound.needsAnotherToken(token));
            case Verification.Bad bad ->
                json.put("ok", false).put("damaged", bad.damaged()).put("problem", bad.problem());
        };
    }
}
