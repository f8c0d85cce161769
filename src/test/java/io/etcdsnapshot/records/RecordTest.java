package io.etcdsnapshot.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.kube.ClusterNode;
import io.etcdsnapshot.kube.Membership;
import io.etcdsnapshot.kube.ServerNames;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.s3.Bucket;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Quantity;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordTest {
    private static final Bucket BUCKET =
            new Bucket("https://minio.test:9000/", "Q0E=", true, "b", "path", "eu", "prod/", false);

    private static SnapshotRecord record(
            String node, String file, String location, boolean s3, Map<String, String> metadata) {
        return SnapshotRecord.of(
                Copy.found(StoreId.LOCAL, SnapshotName.parse(file), location, 10_068_000, Instant.EPOCH),
                node,
                Optional.of(BUCKET).filter(_ -> s3),
                metadata,
                "");
    }

    /** The first five are names that real servers gave, in k3s issue 8678 and in the k3s documentation. */
    @ParameterizedTest
    @CsvSource(textBlock = """
            k3s-server-4, D/, on-demand-k3s-server-3-1697657808, local-on-demand-k3s-server-3-1697657808-80c501
            k3s-server-5, D/, on-demand-k3s-server-3-1697657808, local-on-demand-k3s-server-3-1697657808-aed2c6
            server1-8581, D/, etcd-snapshot-server1-8581-1697667062, local-etcd-snapshot-server1-8581-1697667062-1f9348
            server1-17695-8581, s3://sonobuoy-results/arch-k3ssnap/commit-setup/server1-17695-8581/, on-demand-server1-17695-8581-1697670509, s3-on-demand-server1-17695-8581-1697670509-8e79a8
            s3, s3://etcd/k3s-test/, on-demand-k3s-server-1-1730308816, s3-on-demand-k3s-server-1-1730308816-79b15c
            n1, D/, Nightly-n1-1700000000.zip, local-nightly-n1-1700000000.zip-f7e0be
            n1.example.com, D/, my_backup-n1.example.com-1700000000.zip, local-etcd-snapshot-n1-1700000000.zip-09ba3c
            n1, , on-demand-n1-1700000000, local-on-demand-n1-1700000000-676b8b
            s3, , on-demand-n1-1700000000, s3-on-demand-n1-1700000000-41242b
            """)
    void namesAreAServers(String node, String prefix, String file, String name) {
        String location =
                prefix == null ? "" : prefix.replace("D/", "file:///var/lib/rancher/k3s/server/db/snapshots/") + file;
        assertThat(record(node, file, location, name.startsWith("s3"), Map.of()).name())
                .isEqualTo(name);
    }

    @ParameterizedTest
    @CsvSource({
        "a.b-c.0,true,a.b-c.0",
        "a--b,true,a--b",
        "-a,false,-a",
        "a-,false,a-",
        "a-.b,false,a-.b",
        "a.-b,false,a.-b",
        "a..b,false,a..b",
        "a.,false,a.",
        "A_b é😀,false,A_b___"
    })
    void onlyADnsNameIsKeptInTheNameAndEachOddCharacterIsOneUnderscoreInTheKey(String file, boolean kept, String key) {
        SnapshotRecord record = record("n1", file, "", false, Map.of());
        assertThat(record.name()).startsWith(kept ? "local-" + file + "-" : "local-etcd-snapshot-n1-");
        assertThat(record.key()).isEqualTo("local-" + key);
    }

    @ParameterizedTest
    @CsvSource({"2355232,2355232", "10068000,10068k", "2000000,2M", "0,0"})
    void sizesAreCanonicalQuantities(long size, String text) {
        assertThat(Quantity.format(size)).isEqualTo(text);
        assertThat(Quantity.parse(text)).contains(size);
    }

    @Test
    void entriesAreTheControllersToTheByte() {
        SnapshotRecord saved =
                record("n1", "A b-n1-1700000000.zip", "s3://b/prod/A b-n1-1700000000.zip", true, Map.of("foo", "bar"));
        assertThat(saved.key()).isEqualTo("s3-A_b-n1-1700000000.zip");
        assertThat(ConfigMapEntries.entry(saved)).isEqualTo("""
                {"name":"A b-n1-1700000000.zip","location":"s3://b/prod/A b-n1-1700000000.zip","metadata":"eyJmb28iOiJiYXIifQ==",\
                "nodeName":"s3","createdAt":"2023-11-14T22:13:20Z","size":10068000,"status":"successful",\
                "s3Config":{"bucket":"b","bucketLookup":"path","endpoint":"minio.test:9000","endpointCA":"Q0E=","folder":"prod/",\
                "region":"eu","skipSSLVerify":true,"timeout":"0s"},"compressed":true}""");
        assertThat(ConfigMapEntries.entry(SnapshotRecord.ofFailure(
                        new RecentChanges.NotSaved(
                                StoreId.LOCAL,
                                SnapshotName.parse("a-n1-1700000000"),
                                Instant.ofEpochSecond(1_700_000_000),
                                Map.of("foo", "bar"),
                                Failure.of("no")),
                        "n1",
                        "",
                        Optional.empty())))
                .isEqualTo("""
                {"name":"a-n1-1700000000","metadata":"eyJmb28iOiJiYXIifQ==","message":"bm8=","nodeName":"n1",\
                "createdAt":"2023-11-14T22:13:20Z","status":"failed","compressed":false}""");
    }

    @Test
    void aRecordSurvivesItsJson() {
        var json = new RecordJson(new ServerNames("rke2"));
        SnapshotRecord record =
                record("n1", "a-n1-1700000000", "s3://b/prod/a-n1-1700000000", true, Map.of("a", "<\"\n>"));
        assertThat(json.read(Json.parse(Json.compact(json.object(record, "x")).getBytes(UTF_8)))
                        .content())
                .isEqualTo(record);
    }

    @ParameterizedTest
    @CsvSource({
        "gone,n1-00000000,true",
        "n1,n1-00000000,false",
        "edge,edge-0a1b2c3d,false",
        "edge-99887766,edge-0a1b2c3d,false",
        "gone,edge-0a1b2c3d,true",
        "gone,-3e0b0d3a,false",
        "gone,'',false"
    })
    void aNodeHasLeftOnlyIfNoUnclaimedMemberCouldBeIt(String node, String member, boolean left) {
        var membership = new Membership(
                List.of(new ClusterNode("n1", "", "n1-00000000", Set.of(), Set.of(), Optional.empty())),
                List.of(new Member(1, member, List.of())));
        assertThat(membership.hasLeft(node, "n1")).isEqualTo(left);
        assertThat(membership.hasLeft(node, "has-no-node")).isFalse();
    }
}
