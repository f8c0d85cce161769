package io.etcdsnapshot.cli.option;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.config.NamedStore;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.distribution.Distribution;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Each setting that is in force and where it came from, with secrets masked. */
public record SettingsReport(Options options, Settings settings, Reporter reporter) {
    /** Takes the options of every command, since the config file may set any of them. */
    public List<Map.Entry<String, Setting>> rows(List<OptionInfo> every) {
        Map<String, Setting> resolved = resolved();
        Map<String, Setting> discovered = discovered();
        var rows = new ArrayList<Map.Entry<String, Setting>>();
        for (OptionInfo option : every) {
            Optional.ofNullable(resolved.get(option.name()))
                    .or(() -> options.setting(option))
                    .or(() -> Optional.ofNullable(discovered.get(option.name())))
                    .or(() -> defaultInForce(option))
                    .ifPresent(setting -> rows.add(Map.entry(option.name(), Options.shown(option, setting))));
        }
        for (NamedStore store : settings.named()) {
            store.given().forEach((key, setting) -> rows.add(Map.entry("stores." + store.id() + "." + key, setting)));
        }
        return rows;
    }

    private Optional<Setting> defaultInForce(OptionInfo option) {
        boolean inForce = switch (Section.of(option)) {
            case NODE, ETCD -> true;
            case S3 -> settings.s3().isPresent() || option.name().equals("s3");
            case COMMON -> option.owner() == SnapshotOptions.class;
            case OUTPUT -> false;
        };
        return inForce && !option.byDefault().isEmpty()
                ? Optional.of(Setting.byDefault(option.byDefault()))
                : Optional.empty();
    }

    /** Those whose value is not simply what was given. */
    private Map<String, Setting> resolved() {
        var values = new HashMap<>(Map.of("node-name", settings.nodeName()));
        String files = settings.config().files().stream().map(Path::toString).collect(joining(", "));
        if (!files.isEmpty()) {
            values.put(
                    "config",
                    options.setting(options.named("--config"))
                            .map(given -> given.withValue(files))
                            .orElse(Setting.byDefault(files)));
        }
        return values;
    }

    private Map<String, Setting> discovered() {
        var values = new HashMap<String, Setting>();
        BiConsumer<String, Object> found =
                (name, value) -> values.put(name, new Setting(value.toString(), "discovered"));
        Distribution distribution = settings.node().distribution();
        found.accept("distro", distribution.distro());
        distribution.dataDir().ifPresent(path -> found.accept("data-dir", path));
        values.put("dir", Setting.byDefault(settings.node().snapshotDir().path().toString()));
        distribution.kubeconfig().filter(Files::exists).ifPresent(file -> found.accept("kubeconfig", file));
        if (!settings.tokenHash(reporter).isEmpty()) {
            found.accept("etcd-token", Secret.MASK);
        }
        reporter.attempt("etcd's address", () -> settings.etcd().discover(reporter))
                .flatMap(local -> local)
                .ifPresent(local -> {
                    String endpoints = local.endpoints().stream()
                            .map(Endpoint::toString)
                            .distinct()
                            .collect(joining(","));
                    values.put("endpoints", new Setting(endpoints, local.origin()));
                    found.accept("cacert", local.ca());
                    found.accept("cert", local.identity().certificate());
                    found.accept("key", local.identity().key());
                });
        return values;
    }
}
