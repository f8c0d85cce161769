package io.etcdsnapshot.kube.object;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.KeyValue;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.journal.Script;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HeartbeatsTest {
    private static final String NODE = """
            {"apiVersion":"v1","kind":"Node","metadata":{"name":"n1","managedFields":[{"time":"%1$s"}]},
             "status":{"conditions":[{"type":"Ready","status":"%2$s","lastHeartbeatTime":"%1$s"}]}}""";

    private static final String LOCK = """
            {"apiVersion":"v1","kind":"ConfigMap","data":{"k":"%2$s"},
             "metadata":{"name":"n1","annotations":{"control-plane.alpha.kubernetes.io/leader":"%1$s"}}}""";

    private final Heartbeats heartbeats = new Heartbeats();

    private boolean isHeartbeat(String key, String value) {
        return heartbeats.isOnlyHeartbeats(Script.put(2, key, value, 1));
    }

    @ParameterizedTest
    @CsvSource({
        "/registry/leases/kube-node-lease/n1,true",
        "/registry/events/shop/web.17f,true",
        "/registry/masterleases/10.0.0.1,true",
        "compact_rev_key,true",
        "/registry/secrets/leases/db,false",
        "/registry/example.com/events/shop/launch,false",
        "/registry/namespaces/events,false",
        "/bootstrap/0123,false",
        "/other/leases/kube-node-lease/n1,false"
    })
    void someKeysHoldNothingElse(String key, boolean expected) {
        assertThat(isHeartbeat(key, "{}")).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aNodeOrALockThatOnlyRenewsItselfIsOne(boolean node) {
        String key = node ? "/registry/minions/n1" : "/registry/configmaps/kube-system/n1";
        String form = node ? NODE : LOCK;

        assertThat(Stream.of("1 True", "2 True", "3 False", "4 False")
                        .map(each -> isHeartbeat(key, form.formatted((Object[]) each.split(" ")))))
                .containsExactly(false, true, false, true);
        assertThat(heartbeats.isOnlyHeartbeats(Script.deletion(3, key))).isFalse();
        assertThat(isHeartbeat(key, form.formatted(5, "False"))).isFalse();
    }

    @Test
    void whatIsEncryptedIsAChangeEachTime() {
        assertThat(Stream.of(1, 2).map(_ -> isHeartbeat("/registry/minions/n1", "k8s:enc:aescbc:v1:key:same")))
                .containsExactly(false, false);
    }

    @Test
    void oneChangeAmongHeartbeatsCounts() {
        List<Revision.Write> writes = Stream.of("/registry/secrets/shop/db", "/registry/leases/shop/lock")
                .map(key -> Script.put(2, key, "{}", 1).writes().getFirst())
                .toList();

        assertThat(heartbeats.isOnlyHeartbeats(new Revision(2, writes))).isFalse();
    }

    @Test
    void anotherPrefixIsLearnedFromTheApiServersOwnLeaseAndFromNoObjectOfThatName() {
        for (String key : List.of("/k8s/masterleases/10.0.0.1", "/k8s/events/masterleases/x")) {
            byte[] row = KeyValue.newBuilder()
                    .setKey(ByteString.copyFromUtf8(key))
                    .setModRevision(2)
                    .setCreateRevision(2)
                    .setVersion(1)
                    .setLease(7)
                    .build()
                    .toByteArray();
            assertThat(heartbeats.isOnlyHeartbeats(new Revision(2, List.of(new Revision.Write(false, row, 15)))))
                    .isTrue();
        }

        assertThat(isHeartbeat("/k8s/leases/kube-node-lease/n1", "{}")).isTrue();
        assertThat(isHeartbeat("/k8s/secrets/masterleases/x", "{}")).isFalse();
    }
}
