package io.etcdsnapshot.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.cli.option.SettingsReport;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.output.Table;
import io.etcdsnapshot.doctor.Finding;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Setting;
import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "doctor",
        header = "Show the settings, and check all that a backup depends on.",
        description = """
                It checks etcd, certificates, free space, each store and its rights, the API server, and the known faults
                of k3s and RKE2 clusters, each with its cure. It goes on past a failed check, and then exits 1. It
                changes nothing but a probe object in each bucket's .metadata folder, which it removes. A bucket that
                may lock objects gets none.
                """,
        footer = {"sudo etcd-snapshot doctor"})
public final class DoctorCommand implements Subcommand {
    @Mixin
    private final StoreOption store = new StoreOption();

    private final Supplier<List<OptionInfo>> everyOption;

    /** @param everyOption those of all commands, since the config file may set any of them */
    public DoctorCommand(Supplier<List<OptionInfo>> everyOption) {
        this.everyOption = everyOption;
    }

    @Override
    public StoreChoice stores() {
        return StoreChoice.only(store.toChange());
    }

    @Override
    public Set<Concern> concerns() {
        return Set.of(
                Concern.FREE_SPACE,
                Concern.NEW_OBJECTS,
                Concern.APPEND_ONLY,
                Concern.RECORDS,
                Concern.JOURNAL,
                Concern.ETCD);
    }

    @Override
    public Conclusion run(Invocation call) {
        List<OptionInfo> options = everyOption.get();
        List<Map.Entry<String, Setting>> settings =
                new SettingsReport(call.options(), call.settings(), call.console()).rows(options);
        var findings = new ArrayList<>(call.wiring().doctor().examine());
        OptionInfo.keysOf(options).check(call.settings().config()).ifPresent(findings::add);
        call.print(() -> tables(call.width(), settings, findings), () -> json(settings, findings));

        List<String> failed = findings.stream()
                .filter(finding -> finding.status() == Finding.Status.FAIL)
                .map(Finding::check)
                .toList();
        return Conclusion.ofCheck(
                failed.isEmpty()
                        ? List.of()
                        : List.of(Failure.of(
                                Text.count(failed.size(), "check") + " failed: " + String.join(", ", failed))));
    }

    private static String tables(int width, List<Map.Entry<String, Setting>> settings, List<Finding> findings) {
        String first = Table.of(
                width,
                List.of("Setting", "From", "Value"),
                settings,
                entry -> List.of(
                        entry.getKey(),
                        entry.getValue().origin(),
                        entry.getValue().value()));
        String second = Table.of(
                width,
                List.of("Check", "Result", "Detail"),
                findings,
                finding -> List.of(
                        finding.check(),
                        finding.status() == Finding.Status.FAIL ? "FAIL" : word(finding),
                        finding.detail()));
        return first + "\n" + second;
    }

    private static JsonNode json(List<Map.Entry<String, Setting>> settings, List<Finding> findings) {
        ObjectNode json = Json.object();
        json.set(
                "settings",
                Json.array(
                        settings,
                        entry -> Json.object()
                                .put("name", entry.getKey())
                                .put("value", entry.getValue().value())
                                .put("origin", entry.getValue().origin())));
        return json.set(
                "checks",
                Json.array(
                        findings,
                        finding -> Json.object()
                                .put("check", finding.check())
                                .put("status", word(finding))
                                .put("detail", finding.detail())));
    }

    private static String word(Finding finding) {
        return finding.status().name().toLowerCase(Locale.ROOT);
    }
}
