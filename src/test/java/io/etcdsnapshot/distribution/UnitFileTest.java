package io.etcdsnapshot.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.testbed.Machine;
import java.time.Clock;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnitFileTest {
    private final Machine machine = new Machine();

    private UnitFile parse(String text) {
        return UnitFile.parse(
                text,
                "k3s.service",
                new Host(Map.of(), machine.root, machine.root, machine.root, true, Clock.systemUTC()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void theInstallersLinesAndQuotesAreRead(String lineEnd) {
        UnitFile unit = parse("""
                # /etc/systemd/system/k3s.service
                [Service]
                ExecStartPre=-/sbin/modprobe overlay
                ExecStart=/usr/local/bin/k3s \\
                    server \\
                \t'--node-ip' \\
                # '--node-ip=commented out' \\
                \t'192.0.2.7' \\
                \t'--kubelet-arg=eviction-hard=a<5%%, b' --node-label="it's" \\

                Restart=always
                """.replace("\n", lineEnd));

        assertThat(unit.command())
                .containsExactly(
                        "/usr/local/bin/k3s",
                        "server",
                        "--node-ip",
                        "192.0.2.7",
                        "--kubelet-arg=eviction-hard=a<5%, b",
                        "--node-label=it's");
    }

    @Test
    void aDropInReplacesTheCommandAndFilesOverrideVariables() {
        machine.write("etc/default/k3s", "# a comment\nK3S_TOKEN='a b\\c'\nMORE=\"--a --b=1\"\n");

        UnitFile unit = parse("""
                Environment="K3S_TOKEN=weaker" IP=192.0.2.7
                EnvironmentFile=-/etc/default/%N
                EnvironmentFile=-/etc/sysconfig/%N
                ExecStart=/bin/old server
                # /etc/systemd/system/k3s.service.d/override.conf
                ExecStart=
                ExecStart=/bin/k3s server $MORE $UNSET --node-ip=${IP} $$5
                """);

        assertThat(unit.command()).containsExactly("/bin/k3s", "server", "--a", "--b=1", "--node-ip=192.0.2.7", "$5");
        assertThat(unit.environment()).containsEntry("K3S_TOKEN", "a b\\c");
    }
}
