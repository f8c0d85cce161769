package io.etcdsnapshot.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.option.Manual;
import io.etcdsnapshot.cli.output.Table;
import io.etcdsnapshot.doctor.Doctor;
import io.etcdsnapshot.doctor.Finding;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Setting;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Locale;
import java.util.Map;

final class DoctorCommand implements Command {
    @Override
    public Manual manual() {
        return new Manual(
                List.of("doctor"),
                "",
                "Show the settings, and check all that a backup depends on.",
                """
                It checks etcd, certificates, free space, each S3 right, the API server, and the known faults of k3s
                and RKE2 clusters, each with its cure. It goes on past a failed check, and then exits 1. It changes
                nothing but a probe object in the bucket's .metadata folder, which it removes.
                """,
                List.of(),
                List.of("sudo etcd-snapshot doctor"));
    }

    @Override
    public ExitCode run(Invocation call) {
        call.requireNoOperands();
        List<Map.Entry<String, Setting>> settings = SettingsReport.of(call.options(), call.resources());
        List<Finding> findings = Doctor.examine(call.resources());
        call.print(
                () -> Table.of(
                                List.of("Setting", "From", "Value"),
                                settings,
                                entry -> List.of(
                                        entry.getKey(),
                                        entry.getValue().origin(),
                                        entry.getValue().value()))
                        + "\n"
                        + Table.of(
                                List.of("Check", "Result", "Detail"),
                                findings,
                                finding -> List.of(
                                        finding.check(),
                                        finding.status() == Finding.Status.FAIL ? "FAIL" : word(finding),
                                        finding.detail())),
                () -> {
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
                });
        List<String> failed = findings.stream()
                .filter(finding -> finding.status() == Finding.Status.FAIL)
                .map(Finding::check)
                .toList();
        return call.conclude(
                failed.isEmpty()
                        ? List.of()
                        : List.of(Failure.of(
                                Text.count(failed.size(), "check") + " failed: " + String.join(", ", failed))),
                false);
    }

    private static String word(Finding finding) {
        return finding.status().name().toLowerCase(Locale.ROOT);
    }
}
