package io.etcdsnapshot.cli;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.backup.Resources;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.cli.option.EtcdOptions;
import io.etcdsnapshot.cli.option.Flag;
import io.etcdsnapshot.cli.option.Options;
import io.etcdsnapshot.distribution.DataDir;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.distribution.NodeName;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Each setting that is in force and where it came from, with secrets masked. */
final class SettingsReport {
    private static final String FOUND = "discovered";

    static List<Map.Entry<String, Setting>> of(Options options, Resources resources) {
        var values = new EnumMap<Flag, Setting>(Flag.class);
        for (Flag flag : Flag.values()) {
            boolean inForce = flag.group() != Flag.Group.COMMAND
                    && flag.group() != Flag.Group.OUTPUT
                    && (flag.group() != Flag.Group.S3 || flag == Flag.S3 || resources.usesS3());
            String byDefault = flag.isSwitch() ? "false" : flag.byDefault();
            options.setting(flag)
                    .or(() -> Optional.of(new Setting(byDefault, Setting.DEFAULT))
                            .filter(_ -> inForce && !byDefault.isEmpty()))
                    .ifPresent(setting -> values.put(flag, setting));
        }
        addDiscovered(values, options, resources);
        return values.entrySet().stream()
                .map(entry -> Map.entry(
                        entry.getKey().names().getFirst(),
                        new Setting(
                                Options.shown(entry.getKey(), entry.getValue().value()),
                                entry.getValue().origin())))
                .toList();
    }

    private static void addDiscovered(Map<Flag, Setting> values, Options options, Resources resources) {
        Node node = resources.node();
        BiConsumer<Flag, Object> found =
                (flag, value) -> values.putIfAbsent(flag, new Setting(value.toString(), FOUND));
        found.accept(Flag.DISTRO, node.distro().id());
        if (!node.config().files().isEmpty()) {
            values.put(
                    Flag.CONFIG,
                    new Setting(
                            node.config().files().stream().map(Path::toString).collect(joining(", ")),
                            options.setting(Flag.CONFIG).map(Setting::origin).orElse(Setting.DEFAULT)));
        }
        node.dataDir().ifPresent(path -> found.accept(Flag.DATA_DIR, path));
        values.put(
                Flag.NODE_NAME,
                NodeName.find(
                        options.setting(Flag.NODE_NAME),
                        node.server(),
                        node.config(),
                        resources.settings().host()));
        values.putIfAbsent(Flag.DIR, new Setting(node.snapshotDir().path().toString(), Setting.DEFAULT));
        node.server()
                .map(DataDir::kubeconfig)
                .filter(Files::exists)
                .ifPresent(file -> found.accept(Flag.KUBECONFIG, file));
        if (!resources.tokenHash().isEmpty()) {
            found.accept(Flag.ETCD_TOKEN, Secret.MASK);
        }
        Attempt.of(() -> new EtcdOptions(options, node).discover())
                .value()
                .flatMap(local -> local)
                .ifPresent(local -> {
                    values.putIfAbsent(
                            Flag.ENDPOINTS,
                            new Setting(
                                    local.endpoints().stream()
                                            .map(Endpoint::toString)
                                            .distinct()
                                            .collect(joining(",")),
                                    local.origin()));
                    found.accept(Flag.CACERT, local.ca());
                    found.accept(Flag.CERT, local.identity().certificate());
                    found.accept(Flag.KEY, local.identity().key());
                });
    }

    private SettingsReport() {}
}
