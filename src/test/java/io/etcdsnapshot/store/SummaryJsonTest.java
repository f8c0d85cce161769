package io.etcdsnapshot.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.text.Json;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class SummaryJsonTest {
    private static final Summary GOOD = Samples.summary(
            Samples.snapshot(1), new Origin("k3s", "n1", ClusterId.of("id", EtcdIdentity.UNKNOWN), "hash"));

    private static Verdict verdictOn(JsonNode json) {
        return Verdict.of(SummaryJson.read(json));
    }

    @ParameterizedTest
    @EnumSource
    void whatIsWrittenIsReadBack(Suspicion.Kind kind) {
        Summary summary = Samples.suspect(GOOD, new Suspicion(kind, "of \"this\"\n"));

        assertThat(SummaryJson.read(
                        Json.parse(Json.compact(SummaryJson.of(summary)).getBytes(UTF_8))))
                .isEqualTo(summary);
    }

    static Stream<ClusterId> clusters() {
        var etcd = new EtcdIdentity(
                "cdf818194e3a8c32", List.of(new Member(-1, "a", List.of("https://a:2380"))), 2379, "00ff", "ee11");
        return Stream.of(
                new ClusterId.Kubernetes("id", etcd),
                new ClusterId.Encrypted(etcd),
                new ClusterId.Plain(etcd),
                new ClusterId.Unknown(etcd));
    }

    @ParameterizedTest
    @MethodSource("clusters")
    void eachKindOfClusterIsReadBack(ClusterId cluster) {
        Summary summary = Summary.addedTo(GOOD.origin().withCluster(cluster), GOOD.fingerprint());

        assertThat(SummaryJson.read(SummaryJson.of(summary))).isEqualTo(summary);
    }

    /** Users have these on their disks, so this text never changes. */
    @Test
    void versionOneIsReadForEver() {
        String stored = """
        {"version":1,"clusterId":"id","distro":"k3s","node":"n1","tokenHash":"hash","member":"8e","etcdVersion":"3.5.16",
         "revision":7,"keys":3,"pagesChecked":true,"compared":true,
         "database":{"sha256":"%s","size":4096},"stored":{"sha256":"%s","size":900},
         "suspect":[{"reason":"corrupt-alarm","detail":"a"},{"reason":"no-leader","detail":"b"},
                    {"reason":"shrunk","detail":"c"},{"reason":"damaged-pages","detail":"d"}]}
        """.formatted("a".repeat(64), "b".repeat(64));

        assertThat(SummaryJson.read(Json.parse(stored.getBytes(UTF_8))))
                .isEqualTo(new Summary(
                        new Origin(
                                "k3s",
                                "n1",
                                ClusterId.of(
                                        "id", EtcdIdentity.UNKNOWN.with(List.of(new Member(0x8e, "", List.of())), "")),
                                "hash"),
                        "8e",
                        "3.5.16",
                        Optional.of(new Summary.State(7, 3)),
                        true,
                        true,
                        new Fingerprint(
                                new Fingerprint.Digest("a".repeat(64), 4096),
                                new Fingerprint.Digest("b".repeat(64), 900)),
                        List.of(
                                new Suspicion(Suspicion.Kind.CORRUPT_ALARM, "a"),
                                new Suspicion(Suspicion.Kind.NO_LEADER, "b"),
                                new Suspicion(Suspicion.Kind.SHRUNK, "c"),
                                new Suspicion(Suspicion.Kind.DAMAGED_PAGES, "d"))));
    }

    @Test
    void aLaterReleaseMayAddKeys() {
        assertThat(verdictOn(SummaryJson.of(GOOD).put("recipients", "age1"))).isEqualTo(new Verdict.Good(true));
    }

    @Test
    void aVersionOrAReasonThatWeDoNotKnowIsNeverGood() {
        ObjectNode withNewReason = SummaryJson.of(GOOD);
        withNewReason
                .putArray("suspect")
                .addObject()
                .put("reason", "solar-flare")
                .put("detail", "the sun was out");

        assertThat(verdictOn(withNewReason).objection()).isEqualTo("the sun was out");
        assertThat(verdictOn(SummaryJson.of(GOOD).put("version", 2)).objection())
                .contains("version 2");
    }

    @Test
    void oneThatIsCutAnywhereIsNeverGood() {
        byte[] whole = Json.compact(SummaryJson.of(GOOD)).getBytes(UTF_8);

        assertThat(IntStream.range(0, whole.length)
                        .mapToObj(length -> verdictOn(Json.parse(Arrays.copyOf(whole, length)))))
                .noneMatch(Verdict::isGood);
    }
}
