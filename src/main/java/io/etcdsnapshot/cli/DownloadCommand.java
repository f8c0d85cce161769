package io.etcdsnapshot.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.backup.Download;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.option.Flag;
import io.etcdsnapshot.cli.option.Manual;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.nio.file.Files;
import java.util.List;

final class DownloadCommand implements Command {
    @Override
    public Manual manual() {
        return new Manual(
                List.of("download"),
                "NAME|latest",
                "Make a verified, unzipped copy of a snapshot, and print the restore command.",
                """
                This is the safe first step of a restore, since a server moves its database aside before it checks
                a snapshot. The name latest means the newest one that is sound. It never overwrites a file, and on
                a bare machine it needs only the S3 options.
                """,
                List.of(Flag.TO, Flag.STORE),
                List.of(
                        "sudo etcd-snapshot download latest --to /root",
                        "etcd-snapshot download latest --s3 --s3-bucket backups --s3-folder prod"));
    }

    @Override
    public ExitCode run(Invocation call) {
        if (call.operands().size() != 1) {
            throw Failure.usage("download takes one snapshot's name or location, or latest");
        }
        Host host = call.resources().settings().host();
        String to = call.options().text(Flag.TO);
        if (to.endsWith("/") && !Files.isDirectory(host.absolute(to))) {
            throw Failure.usage(
                    "the directory " + to + " does not exist", "create it, or choose another place with --to");
        }
        Download.Result result =
                Download.run(call.resources(), call.operands().getFirst(), call.filter(), host.absolute(to));
        Copy source = result.source().snapshot();
        // On a bare machine, the object's own marks tell what took it.
        Distro distro = call.options().isDistroKnown()
                ? call.options().distro()
                : Distro.byId(result.source().origin().distro()).orElse(Distro.ETCD);
        String restore = RestoreCommandLine.of(
                distro, result.file(), call.options(), call.resources().node());

        call.console()
                .info("Verified " + source.location() + " and wrote it to " + result.file() + " ("
                        + Text.bytes(result.size()) + ").");
        call.console()
                .info(RestoreCommandLine.preparation(
                        distro, call.resources().tokenHash().isEmpty()));
        call.print(() -> restore + "\n", () -> {
            ObjectNode json = Json.object()
                    .put("path", result.file().toString())
                    .put("size", result.size())
                    .put("checksum", result.source().checksum())
                    .put("restoreCommand", restore);
            return Results.withErrors(json.set("source", Results.of(source)), result.unlisted());
        });
        return call.conclude(result.unlisted(), true);
    }
}
