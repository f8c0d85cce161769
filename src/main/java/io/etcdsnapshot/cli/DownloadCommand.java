package io.etcdsnapshot.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.backup.Download;
import io.etcdsnapshot.backup.Verification;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.option.Concern;
import io.etcdsnapshot.cli.option.Source;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.distribution.RestoreRecipe;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "download",
        header = "Make a verified, unzipped copy of a snapshot, and print the restore command.",
        description = """
                This is the safe first step of a restore, since a server moves its database aside before it checks a
                snapshot. The name latest means the newest good one. It never overwrites a file, and on a bare machine
                it needs only the S3 options.
                """,
        footer = {
            "sudo etcd-snapshot download latest --to /root",
            "etcd-snapshot download latest --s3 --s3-bucket backups --s3-folder prod"
        })
final class DownloadCommand implements Subcommand {
    @Option(
            names = "--to",
            paramLabel = "PATH",
            description = "A new file, or a directory to make one in. The working directory when absent.")
    @Source(file = InFile.NEVER)
    private String to = "";

    @Mixin
    private final StoreOption store = new StoreOption();

    @Parameters(paramLabel = "NAME|latest")
    private List<String> names = List.of();

    @Override
    public Set<Concern> concerns() {
        return Set.of(Concern.SERIES, Concern.FREE_SPACE, Concern.TOKEN);
    }

    @Override
    public Conclusion run(Invocation call) {
        if (names.size() != 1) {
            throw Failure.usage("download takes one snapshot's name or location, or latest");
        }
        Path target = call.host().absolute(to);
        if (to.endsWith("/") && !Files.isDirectory(target)) {
            throw Failure.usage(
                    "the directory " + to + " does not exist", "create it, or choose another place with --to");
        }
        Download.Result result = call.wiring().download().run(names.getFirst(), call.filter(store), target);

        Verification.Good source = result.source();
        RestoreRecipe recipe =
                call.settings().restorerOf(source.origin(), call.host()).restoreRecipe(result.file(), call.console());
        String restore = recipe.command().stream().map(Text::shellWord).collect(joining(" "));
        call.console()
                .info("Verified " + source.copy().location() + " and wrote it to " + result.file() + " ("
                        + Text.bytes(result.size()) + ").");
        call.console().info(preparation(recipe, source.todaysTokenHash().isEmpty()));
        call.print(() -> restore + "\n", () -> json(result, restore));
        return Conclusion.of(result.unlisted(), true);
    }

    private static String preparation(RestoreRecipe recipe, boolean tokenUnknown) {
        return switch (recipe) {
            case RestoreRecipe.ClusterReset reset ->
                "To restore it, stop " + reset.distro()
                        + " on every server, take any server: line out of this one's config, and run this command"
                        + (tokenUnknown ? ", adding the cluster's --token:" : ":");
            case RestoreRecipe.NewDataDir _ ->
                "To restore it, stop etcd, run this command (with etcdctl before etcd 3.5), and put the new directory in the old one's place:";
        };
    }

    private static JsonNode json(Download.Result result, String restore) {
        ObjectNode json = Json.object()
                .put("path", result.file().toString())
                .put("size", result.size())
                .put("checksum", result.source().checksum())
                .put("restoreCommand", restore);
        return Results.withErrors(json.set("source", Results.of(result.source().copy())), result.unlisted());
    }
}
