package io.etcdsnapshot.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Relay;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Has a released program write the fixtures that {@link CompatibilityIT} reads. It is no part of the suite, and runs once
 * for each release that stores something new; docs/internals/development.md has the command.
 */
class FixtureRecorder {
    @Test
    void record() throws IOException {
        Path fixtures = Path.of(System.getProperty("fixtures")).toAbsolutePath();
        assertThat(fixtures).as("a release's fixtures are never written again").doesNotExist();
        try (var installation = new Installation()) {
            store(installation);
            installation.dumpTo(fixtures);
        }
        storePlainEtcd(fixtures.resolve("plain"));
        try (var installation = new Installation().loadFrom(fixtures)) {
            Tool tool = installation.tool();
            new Transcript(commandLines(installation.node.files()).stream()
                            .map(line -> Transcript.Entry.run(tool, line))
                            .toList())
                    .write(fixtures.resolve("stdout.txt"));
        }
    }

    /** A plain snapshot and a zip in both stores, one on disk alone, and the note of an upload that was killed. */
    private static void store(Installation installation) throws IOException {
        Tool tool = installation.tool();
        installation.api.withNode("n1", EtcdServer.MEMBER);
        try (var etcd = EtcdServer.start(EtcdServer.MEMBER)) {
            etcd.put("/registry/greeting", "written by a release");
            installation.node.listeningOn(etcd.url());
            tool.save();
            tool.save("--snapshot-compress");
            tool.save("--snapshot-compress", "--s3=false");
        }
        try (var relay = new Relay(EtcdServer.large().port()).holdingAfter(24 << 20)) {
            installation.node.listeningOn(relay.url());
            Programs.Running save = tool.start("save", "--name=killed");
            Programs.await("a part", () -> !Minio.plain().unfinishedParts().isEmpty());
            save.signal("KILL").finish().exited(137);
        }
    }

    /** A plain etcd's good snapshot and that of its wipe, on disk and in a named store, with the results of checks and the note of a restore. */
    private static void storePlainEtcd(Path fixtures) throws IOException {
        Path varLib = Programs.newDirectory();
        Files.createDirectories(varLib.resolve("snapshots"));
        Files.createDirectories(varLib.resolve("share"));
        Programs.write(
                varLib.resolve("config.yaml"),
                new StoresConfig()
                        .with("share", "dir: /var/lib/share", "compression: zstd")
                        .toString());
        Tool tool = Tool.BARE
                .afterMounting("mount --bind " + varLib + " /var/lib")
                .with("--config=/var/lib/config.yaml", "--distro=etcd", "--node-name=n1", "--dir=/var/lib/snapshots");
        try (var full = EtcdServer.start("billing").filledWith("/invoices/", 200, 10);
                var wiped = EtcdServer.start("billing")) {
            tool.save(full.flags());
            tool.run("verify").succeeded();
            tool.run("drill", "--store=share").succeeded();
            tool.run("save", wiped.flags()).exited(3);
            wiped.close();
            Files.move(wiped.dataDir(), varLib.resolve("etcd"));
        }
        tool.run("restore", "latest", "--data-dir=/var/lib/etcd", "--yes").succeeded();
        Files.createDirectories(fixtures);
        Programs.run("cp", "--recursive", varLib.resolve("snapshots"), varLib.resolve("share"), fixtures)
                .succeeded();
        try (Stream<Path> notes = Files.find(varLib, 4, (file, _) -> file.endsWith("restore.json"))) {
            notes.forEach(note ->
                    Programs.write(fixtures.resolve("restore").resolve(note.getFileName()), Programs.read(note)));
        }
    }

    private static List<String> commandLines(List<String> names) {
        Stream<String> inEachForm = Stream.of(
                        "list",
                        "list --store s3 --name on-demand",
                        "verify",
                        "verify absent",
                        "get latest /registry/greeting",
                        "diff " + names.get(0) + " latest",
                        "status --max-age 36500d",
                        "status --name absent",
                        "download latest --to /var/lib/downloads",
                        "download " + names.get(1) + " --store s3 --to /var/lib/downloads/db",
                        "doctor",
                        "reconcile --dry-run",
                        "reconcile --dry-run --dir /var/lib/downloads --s3=false",
                        "upload --dry-run",
                        "prune --dry-run --snapshot-retention 1",
                        "prune --dry-run --keep-within 1h --keep-daily 2 --keep-monthly unlimited",
                        "prune --dry-run --snapshot-retention 0",
                        "delete --dry-run absent " + names.getFirst())
                .flatMap(line -> Stream.of(line, line + " -o json"));
        Stream<String> once = Stream.of(
                "list -o yaml",
                "verify -o yaml",
                "upload -o json",
                "delete " + names.getFirst() + " -o json",
                "prune --snapshot-retention 1 -o json",
                "list",
                "save --name fresh",
                "save --name fresher --prune -o json");
        return Stream.concat(inEachForm, once).toList();
    }
}
