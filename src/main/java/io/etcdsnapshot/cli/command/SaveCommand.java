package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.backup.save.Save;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.cli.option.KeepOptions;
import io.etcdsnapshot.cli.option.MetricsFileOption;
import io.etcdsnapshot.cli.option.MonitoringOptions;
import io.etcdsnapshot.cli.option.Restrictions;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.output.Gauges;
import io.etcdsnapshot.cli.output.MetricsFile;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.config.RetentionSettings;
import io.etcdsnapshot.etcd.Fullness;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.text.GoValues;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "save",
        header = "Take a snapshot, and give each store a copy.",
        description = """
                The file is named PREFIX-NODE-UNIXTIME, and appears only when it is whole, matches its checksum and
                is on stable storage. Its pages are checked too. On k3s, SQLite is saved just as etcd is. If a store fails, or the snapshot is suspect, the local
                copy is still taken and the exit code is 3. With --store, only those stores get a copy, and the local one
                is kept too if any of them fails. --scheduled stands for --name scheduled --snapshot-compress --prune,
                with keep-within 1d and keep-daily 7 unless the config sets those two. It also sends each store the
                earlier snapshots of that series which it lacks.
                """,
        footer = {
            "sudo etcd-snapshot save",
            "sudo etcd-snapshot save --name daily --snapshot-compress --prune --keep-daily 14",
            "etcd-snapshot save --endpoints https://127.0.0.1:2379 --cacert ca.crt --cert me.crt --key me.key --dir ."
        })
public final class SaveCommand extends MonitoredCommand {
    @Option(names = "--prune", description = "After saving, prune each store that got its copy.")
    @Source(file = InFile.NEVER)
    private boolean prune;

    @Option(
            names = "--accept",
            description = "Count the snapshot as good even if most keys have gone since the last one.")
    @Source(file = InFile.NEVER)
    private boolean accept;

    @Option(names = "--save-ping-url", hidden = true)
    @SuppressWarnings("unused") // MonitoringOptions reads it by its name.
    private Optional<Secret> pingUrl = Optional.empty();

    @Mixin
    private final MetricsFileOption metricsFile = new MetricsFileOption();

    @Mixin
    private final KeepOptions keep = new KeepOptions();

    @Mixin
    private final StoreOption store = new StoreOption();

    private Optional<Runnable> followUp = Optional.empty();

    @Override
    public Optional<Runnable> followUp() {
        return followUp;
    }

    @Override
    public StoreChoice stores() {
        return StoreChoice.only(store.toChange());
    }

    @Override
    public Set<Concern> concerns() {
        return EnumSet.complementOf(EnumSet.of(Concern.IDENTITY));
    }

    @Override
    public Restrictions restrictions() {
        return Restrictions.IGNORE_THE_FLAG;
    }

    /** It has a better complaint of its own about a machine that has nothing. */
    @Override
    public boolean usesStores() {
        return false;
    }

    /** etcdctl's save takes a file. The word is not repeated, since it may be a secret that has lost its flag. */
    @Override
    public String adviceOn(List<String> strays) {
        return GoValues.bool(strays.getFirst()).isPresent()
                ? super.adviceOn(strays)
                : "save names its file itself, so choose the directory with --dir and the start of the name with --name,"
                        + " or run `etcd-snapshot download latest --to FILE` afterwards";
    }

    @Override
    public Map<String, String> scheduledFlags() {
        return Map.of("name", SCHEDULED_SERIES, "snapshot-compress", "true", "prune", "true");
    }

    @Override
    public Map<String, String> impliedFlags(Map<String, String> given, List<String> operands, Host host) {
        return Boolean.parseBoolean(given.get(MonitoringOptions.SCHEDULED)) && MonitoringOptions.hasUnreadFlags(host)
                ? Map.of("store", StoreId.LOCAL.text())
                : Map.of();
    }

    @Override
    public Conclusion run(Invocation call) {
        MetricsFile metrics = metrics(metricsFile.file(), call);
        List<StoreId> stores = call.wiring().storeIds(store.toChange());
        var retention = new Lazy<>(() -> call.retention(keep));
        Outcome outcome = metrics.around(() -> save(call, retention), () -> Gauges.ofSave(stores, Optional.empty()));
        Optional<Fullness> fullness = metrics.isWanted() ? call.wiring().fullness() : Optional.empty();
        Optional<Failure> unwritten =
                metrics.write(Gauges.ofSave(stores, Optional.of(outcome)).and(Gauges.ofFullness(stores, fullness)));
        if (monitoring.isScheduled() && monitoring.unreadFlags(call.host()).isEmpty()) {
            followUp = Optional.of(() -> call.wiring().catchUp(retention.get()).after(outcome));
        }
        return call.report(unwritten.map(outcome::and).orElse(outcome), false, () -> "");
    }

    private Outcome save(Invocation call, Supplier<RetentionSettings> rules) {
        List<OptionInfo> given = call.options().onCommandLine(keep);
        if (!prune && !given.isEmpty()) {
            throw Failure.usage(given.getFirst().spelling() + " applies only when pruning", "add --prune");
        }

        if (monitoring.isScheduled()) {
            keep.fillAsScheduled();
        }
        Optional<Failure> unread = monitoring.unreadFlags(call.host());
        try {
            call.settings().etcd().requireAddress();
            RetentionSettings retention = rules.get();
            var request = new Save.Request(
                    retention.series(), call.shared().snapshot().suffixes(), prune && unread.isEmpty(), accept);
            Outcome outcome = call.wiring().save(retention).run(request);
            return unread.map(outcome::and).orElse(outcome);
        } catch (Failure e) {
            unread.ifPresent(call.console()::error); // Those flags may have been the way to etcd.
            throw e;
        }
    }
}
