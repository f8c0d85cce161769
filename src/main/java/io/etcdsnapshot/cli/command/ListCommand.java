package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.Listing;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.cli.option.DeletedOption;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.output.CopyTable;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.cli.output.WideList;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.kube.ServerNames;
import io.etcdsnapshot.records.RecordJson;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "list",
        aliases = {"ls", "l"},
        header = "List the snapshots on this node's disk, and in each other store.",
        description = """
                The oldest comes first, and a snapshot has a row for each of its copies. If a store cannot be listed, the
                other rows are still printed and the exit code is 3.
                """,
        footer = {"sudo etcd-snapshot list --wide", "sudo etcd-snapshot list --name etcd-snapshot --store local -o json"
        })
public final class ListCommand implements Subcommand {
    @Option(
            names = "--wide",
            description = "Also show each copy's age, revision, keys, cluster and verdict, from its summary.")
    @Source(file = InFile.NEVER)
    private boolean wide;

    @Mixin
    private final StoreOption store = new StoreOption();

    @Mixin
    private final DeletedOption deleted = new DeletedOption();

    /** k3s takes arguments here, and ignores them. */
    @Parameters(hidden = true)
    @SuppressWarnings("unused")
    private List<String> ignored = List.of();

    @Override
    public StoreChoice stores() {
        return StoreChoice.toRead(deleted);
    }

    @Override
    public Set<Concern> concerns() {
        return Set.of(Concern.SERIES);
    }

    @Override
    public Conclusion run(Invocation call) {
        Listing listing = call.wiring().catalog().list(call.filter(store));
        var failures = new ArrayList<>(listing.unlisted());
        if (wide) {
            failures.addAll(listing.askForVerdicts());
            var view = new WideList(listing.copies(), call.host().clock());
            call.print(() -> view.table(call.width()), () -> Results.withErrors(view.json(), failures));
        } else {
            printAsAServerWould(listing, call, failures::add);
        }
        return Conclusion.of(failures, listing.isPartlyRead());
    }

    private static void printAsAServerWould(Listing listing, Invocation call, Consumer<Failure> trouble) {
        ZoneId zone = call.host().clock().getZone();
        call.print(
                () -> CopyTable.list(
                        call.width(),
                        listing.copies().stream().map(StoredCopy::copy).toList(),
                        zone),
                () -> new RecordJson(
                                new ServerNames(call.settings().node().distro().program()))
                        .list(listing.describe(call.wiring().describedStores(), trouble)));
    }
}
