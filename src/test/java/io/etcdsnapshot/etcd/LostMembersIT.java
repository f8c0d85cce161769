package io.etcdsnapshot.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.EtcdCluster;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import org.junit.jupiter.api.Test;

class LostMembersIT {
    private final Machine machine = new Machine();

    @Test
    void oneOfThreeIsAWarningAndTwoAreWhyALoginFails() {
        try (var cluster = new EtcdCluster()) {
            EtcdServer a = cluster.a;
            a.put("published", "by all");
            assertThat(machine.finding("etcd", a.flags())).startsWith("ok");

            cluster.c.close();
            EtcdCluster.putOnceLed(a, "two", "left");
            assertThat(machine.finding("etcd", a.flags())).startsWith("warn").contains("1 of its 3 members", "(c)");

            cluster.b.close();
            Programs.await("the leader to go", () -> !a.status().has("leader"));
            machine.run("save", a.flags(), "--user=root:secret", "--dial-timeout=3s")
                    .failed(1, "has no leader", "cannot log --user in", "majority");
        }
    }
}
