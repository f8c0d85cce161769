package io.etcdsnapshot.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.cli.option.Flag;
import io.etcdsnapshot.cli.option.Manual;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.cli.output.Format;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.operation.Inspection;
import io.etcdsnapshot.operation.Verify;
import io.etcdsnapshot.support.Failure;
import io.etcdsnapshot.support.Json;
import io.etcdsnapshot.support.Text;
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
                copy -> console.print(call.format() == Format.TABLE ? Text.printable(line(copy)) + "\n" : ""));
        List<Failure> failures = Stream.concat(result.unlisted().stream(), result.missing().stream())
                .toList();
        String token = call.resources().tokenHash();
        call.print(
                () -> "",
                () -> Results.withErrors(
                        Json.object().set("copies", Json.array(result.inspections(), copy -> json(copy, token))),
                        failures));

        List<Inspection.Bad> bad = result.inspections().stream()
                .filter(Inspection.Bad.class::isInstance)
                .map(Inspection.Bad.class::cast)
                .toList();
        if (!bad.isEmpty()) {
            String cure = bad.stream().anyMatch(Inspection.Bad::damaged)
                    ? "take a new snapshot, and delete those marked BAD by their location"
                    : "they could not be read, so try again";
            Failure verdict =
                    Failure.of(bad.size() + " of " + result.inspections().size() + " copies failed the check; " + cure);
            return call.conclude(
                    Stream.concat(failures.stream(), Stream.of(verdict)).toList(), false);
        } else if (result.inspections().isEmpty() && failures.isEmpty()) {
            console.warn("There are no snapshots to verify.");
        }
        return call.conclude(
                failures, result.missing().isEmpty() && !result.inspections().isEmpty());
    }

    private static String line(Inspection copy) {
        return switch (copy) {
            case Inspection.Sound _ -> "ok  " + copy.snapshot().location();
            case Inspection.Bad(var snapshot, var problem, var damaged) ->
                (damaged ? "BAD " : "ERR ") + snapshot.location() + ": " + problem;
        };
    }

    private static JsonNode json(Inspection copy, String token) {
        ObjectNode json = Results.of(copy.snapshot());
        return switch (copy) {
            case Inspection.Sound sound ->
                json.put("ok", true)
                        .put("checksum", sound.checksum())
                        .put("otherToken", sound.needsAnotherToken(token));
            case Inspection.Bad bad ->
                json.put("ok", false).put("damaged", bad.damaged()).put("problem", bad.problem());
        };
    }
}
