package io.etcdsnapshot.etcd;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LostMembersIT {
    private final Machine machine = new Machine();
    private final Map<String, String> peers = Map.of("a", peerUrl(), "b", peerUrl(), "c", peerUrl());

    private static String peerUrl() {
        return "http://127.0.0.1:" + Programs.freePort();
    }

    private EtcdServer member(String name) {
        return new EtcdServer(
                name,
                Programs.newDirectory(),
                true,
                // A busy machine must not cost this cluster its leader.
                "--heartbeat-interval=100",
                "--election-timeout=1000",
                "--listen-peer-urls=" + peers.get(name),
                "--initial-advertise-peer-urls=" + peers.get(name),
                "--initial-cluster="
                        + peers.entrySet().stream().map(Object::toString).collect(joining(",")));
    }

    @Test
    void oneOfThreeIsAWarningAndTwoAreWhyALoginFails() {
        try (var a = member("a");
                var b = member("b");
                var c = member("c")) {
            List.of(a, b, c).forEach(EtcdServer::ready);
            a.put("published", "by all");
            assertThat(machine.finding("etcd", a.flags())).startsWith("ok");

            c.process().close();
            Programs.await("a leader", () -> a.ctl("put", "two", "left").exit() == 0);
            assertThat(machine.finding("etcd", a.flags())).startsWith("warn").contains("1 of its 3 members", "(c)");

            b.process().close();
            Programs.await(
                    "the leader to go",
                    () -> !a.ctl("endpoint", "status", "-w", "json")
                            .succeeded()
                            .json()
                            .at("/0/Status")
                            .has("leader"));
            machine.run("save", a.flags(), "--user=root:secret", "--dial-timeout=3s")
                    .failed(1, "has no leader", "cannot log --user in", "majority");
        }
    }
}
