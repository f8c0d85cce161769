package io.etcdsnapshot.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class QuotaIT {
    private final Machine machine = new Machine();

    @Test
    void anEtcdThatFillsUpIsWarnedOfAndTheAdviceCuresIt() {
        try (var etcd =
                EtcdServer.start("a", "--quota-backend-bytes=" + (4 << 20)).withKeys()) {
            List<Object> flags = Programs.words(etcd.flags(), "--dir", Programs.newDirectory());
            assertThat(machine.run("doctor", flags).succeeded().out()).doesNotContain("etcd-quota");
            while (etcd.status().findValue("dbSize").asLong() < 3_500_000) {
                etcd.put("/hot", "x".repeat(100_000));
            }
            String warning = machine.finding("etcd-quota", flags);
            assertThat(warning).startsWith("warn: ").contains("of its quota of 4.0 MiB", "inspect live");
            assertThat(machine.run("inspect", "live", flags).succeeded().out())
                    .containsPattern("MOST REWRITTEN.*\n/hot ");

            etcd.raiseAlarm(Alarm.NOSPACE);
            Path metrics = machine.root.resolve("save.prom");
            machine.run("save", flags, "--metrics-file", metrics).succeeded();
            assertThat(metrics)
                    .content()
                    .contains(
                            "etcd_quota_bytes{store=\"local\"} 4194304\n",
                            "etcd_nospace{store=\"local\"} 1\n",
                            "etcd_size_bytes{");

            Matcher advice = Pattern.compile(
                            "`sudo (etcdctl .*) (compact [^`]+)`, and then the same with `(.*)` and `(.*)`")
                    .matcher(warning);
            assertThat(advice.find()).isTrue();
            IntStream.of(2, 3, 4)
                    .forEach(step -> Programs.run("sh", "-c", advice.group(1) + " " + advice.group(step))
                            .succeeded());
            assertThat(machine.run("doctor", flags).succeeded().out()).doesNotContain("etcd-quota");
        }
    }

    @Test
    void aServersQuotaIsThatOfItsConfig() {
        TestNode node = TestNode.of(EtcdServer.small());
        Path config = node.server.resolve("db/etcd/config");
        Programs.write(config, Programs.read(config) + "\nquota-backend-bytes: 4096\n");
        assertThat(node.tool().inProcess().run("doctor").out()).containsPattern("etcd-quota +warn .* quota of 4.0 KiB");
    }
}
