package io.etcdsnapshot.cli;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.config.ConfigFiles;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.ServerConfig;
import io.etcdsnapshot.doctor.ConfigKeys;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Warns of the keys in our own config file that do nothing. A server's file is left to {@code doctor}. */
final class IgnoredKeys {
    /** @param accepted the running command's options, which spare most runs the building of all the others */
    static void warnOf(ConfigFiles.Layers files, Distro distro, List<OptionInfo> accepted, Reporter reporter) {
        // A file that --config names is taken for ours if it has stores, though a server may read it too.
        ServerConfig named = files.server().hasStores() && !files.server().equals(files.own())
                ? files.server()
                : ServerConfig.empty();
        files.own().under(named).unread().stream()
                .forEach(origin ->
                        reporter.warn("All that follows the --- in " + origin + " is ignored. Take that line out."));
        Set<String> known = Set.copyOf(OptionInfo.keysOf(accepted).keys());
        if (known.containsAll(files.own().under(named).origins().keySet())) {
            return;
        }
        ConfigKeys keys = OptionInfo.keysOf(CommandTree.whole().options());
        Stream.of(keys.faultsIn(named, !distro.isRancher()), keys.faultsIn(files.own(), true))
                .flatMap(List::stream)
                .forEach(fault -> reporter.warn("The key " + fault + "."));
    }

    private IgnoredKeys() {}
}
