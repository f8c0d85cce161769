package io.etcdsnapshot.kine;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Kine;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.SqliteNode;
import io.etcdsnapshot.testbed.Stored;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real servers on both ends. */
class RoundTripIT {
    private static EtcdServer restoredFrom(Path snapshot) {
        Path data = Programs.newDirectory().resolve("etcd");
        new Machine()
                .run(
                        "restore",
                        snapshot,
                        "--distro=etcd",
                        "--data-dir",
                        data,
                        "--initial-cluster=m=http://127.0.0.1:" + Programs.freePort(),
                        "--yes")
                .succeeded();
        return new EtcdServer("m", data, true).ready();
    }

    @Test
    @Tag(EtcdServer.EVERY_VERSION)
    void anApiServerServesTheSampleFromEtcd() {
        try (EtcdServer etcd = restoredFrom(new SqliteNode().withSample().save());
                var api = new ApiServer(List.of(etcd))) {
            assertThat(api.kubectl("get", "configmaps,secrets,events", "--namespace=shop", "--output=name")
                            .succeeded()
                            .out()
                            .lines())
                    .containsExactly("configmap/counter", "configmap/prices", "secret/till", "event/prices.changed");
            api.kubectl("label", "configmap", "prices", "--namespace=shop", "a=b")
                    .succeeded();
            assertThat(etcd.ctl("lease", "timetolive", Long.toHexString(3660))
                            .succeeded()
                            .out())
                    .contains("granted with TTL(3660s)");
        }
    }

    @Test
    @Tag(EtcdServer.EVERY_VERSION)
    void etcdsOwnToolRestoresIt() {
        assertThat(EtcdServer.keysRestoredFrom(new SqliteNode().withSample().save()))
                .contains("/registry/secrets/shop/till");
    }

    @Test
    void aClusterGoesIntoSqliteAndBackWithEveryKeyValueAndTtl() {
        Path original;
        try (EtcdServer etcd = EtcdServer.start(EtcdServer.MEMBER)) {
            try (var api = new ApiServer(List.of(etcd))) {
                api.kubectl("create", "secret", "generic", "s", "--from-literal=a=b")
                        .succeeded();
            }
            etcd.put("/bootstrap/" + TestNode.TOKEN_HASH, Stored.bootstrap("secret", Map.of()));
            etcd.put("compact_rev_key", "7");
            etcd.put("compact_rev_key_apiserver", "7");
            etcd.put("/empty", "");
            String lease = etcd.ctl("lease", "grant", "900").succeeded().out().split(" ", -1)[1];
            etcd.ctl("put", "/leased", "a", "--lease", lease).succeeded();
            Programs.start(Map.of(), Programs.words("etcdctl", etcd.flags(), "txn"))
                    .finish("\nput /t/1 a\nput /t/2 b\nput /t/3 c\n\n\n")
                    .succeeded();
            TestNode source = TestNode.of(etcd);
            original = source.snapshots.resolve(source.tool().inProcess().save());
        }
        SortedMap<String, String> state = Kine.stateIn(original);
        state.keySet().removeIf(key -> key.startsWith("compact_rev_key"));
        assertThat(state.keySet()).hasSizeGreaterThan(100);
        assertThat(state.get("/leased")).isEqualTo("61 900");

        var node = new SqliteNode().configured("cluster-init: false");
        long revision = node.run("restore", original, "--no-service", "--yes", "-o=json")
                .succeeded()
                .json()
                .path("revision")
                .asLong();

        assertThat(Kine.stateOf(node.file)).isEqualTo(state);
        assertThat(Kine.query(
                        node.file,
                        "SELECT id, name, prev_revision FROM kine WHERE id > " + Kine.revisionOf(original)
                                + " OR name NOT LIKE '/%' ORDER BY id"))
                .containsExactly(
                        (revision - 2) + "|/t/3|0",
                        (revision - 1) + "|/t/2|0",
                        revision + "|compact_rev_key|" + (revision - 1));
        assertThat(
                        Kine.query(
                                node.file,
                                "SELECT DISTINCT typeof(name), created, deleted, create_revision, typeof(lease), typeof(value), typeof(old_value) FROM kine"))
                .containsExactly("text|1|0|0|integer|blob|null");
        assertThat(Kine.query(node.file, "SELECT name FROM sqlite_schema; PRAGMA journal_mode"))
                .containsExactly("kine", "sqlite_sequence", "delete");

        assertThat(Kine.stateIn(node.save())).isEqualTo(state);
        try (EtcdServer back = restoredFrom(node.save("--name=again"))) {
            assertThat(back.revision()).isGreaterThan(revision);
            Path last = Programs.newDirectory().resolve("snapshot");
            back.ctl("snapshot", "save", last).succeeded();
            assertThat(Kine.stateIn(last)).isEqualTo(state);
            assertThat(node.run("inspect", last, "-o=json")
                            .succeeded()
                            .json()
                            .path("datastore")
                            .asText())
                    .isEqualTo("etcd");
        }
    }
}
