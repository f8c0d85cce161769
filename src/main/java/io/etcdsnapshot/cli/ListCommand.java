package io.etcdsnapshot.cli;

import io.etcdsnapshot.backup.Catalog;
import io.etcdsnapshot.backup.Resources;
import io.etcdsnapshot.cli.option.Flag;
import io.etcdsnapshot.cli.option.Manual;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.cli.output.Table;
import io.etcdsnapshot.kube.ServerNames;
import io.etcdsnapshot.records.RecordJson;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

final class ListCommand implements Command {
    @Override
    public Manual manual() {
        return new Manual(
                List.of("list", "ls", "l"),
                "",
                "List the snapshots on this node's disk, and in S3 if it is on.",
                """
                The oldest comes first, and a snapshot in both stores has two rows. If S3 cannot be listed, the
                local rows are still printed and the exit code is 3.
                """,
                List.of(Flag.STORE),
                List.of(
                        "sudo etcd-snapshot list",
                        "sudo etcd-snapshot list --name etcd-snapshot --store local -o json"));
    }

    @Override
    public ExitCode run(Invocation call) {
        Resources resources = call.resources();
        Catalog catalog = Catalog.read(resources, call.filter());
        var failures = new ArrayList<>(catalog.failures().values());
        ZoneId zone = resources.clock().getZone();
        call.print(
                () -> Table.of(
                        List.of("Name", "Location", "Size", "Created"),
                        catalog.snapshots(),
                        snapshot -> List.of(
                                snapshot.name(),
                                snapshot.location(),
                                Long.toString(snapshot.size()),
                                Console.timestamp(snapshot.created(), zone))),
                () -> new RecordJson(new ServerNames(resources.node().distro().program()))
                        .list(catalog.describe(resources, failures::add)));
        return call.conclude(failures, catalog.isPartlyRead());
    }
}
