package io.etcdsnapshot.e2e;

import static io.etcdsnapshot.testbed.StoresConfig.at;
import static io.etcdsnapshot.testbed.StoresConfig.to;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.testbed.AgeKey;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.Seaweed;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Locked and append-only buckets, and what a thief with the node's keys can do to them. */
class ImmutableCopiesIT {
    private static final AgeKey KEY = AgeKey.generate();

    private final NodeWithStores site = new NodeWithStores();

    private record Vault(String endpoint, String bucket) {
        static Vault in(String make, String... options) {
            return make.equals("minio")
                    ? new Vault(
                            Minio.plain().url(),
                            Minio.plain().newBucket(options).name())
                    : new Vault(Seaweed.shared().url(), Seaweed.shared().newBucket(options));
        }

        /** With the node's own keys, which here may do all that anybody may. */
        Result mc(Object... arguments) {
            return Minio.mcAt(endpoint, Minio.USER, Minio.PASSWORD, arguments);
        }

        String path(String key) {
            return "m/" + bucket + "/prod/" + key;
        }

        List<String> versions() {
            return mc("ls", "--recursive", "--versions", "m/" + bucket)
                    .succeeded()
                    .out()
                    .lines()
                    .toList();
        }

        StoresConfig store(Object... lines) {
            return new StoresConfig().with("vault", at(endpoint, bucket), List.of(lines));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"minio", "seaweedfs"})
    void theNewestSnapshotRestoresAfterAThiefHasDeletedAllThatTheyCan(String make) {
        Vault vault = Vault.in(make, "--with-lock");
        StoresConfig config = vault.store(to(KEY), "include-keys: true", "s3-lock: 30d");
        site.with(config).save("--store", "vault");
        // This one takes several parts.
        String newest = new NodeWithStores(EtcdServer.large()).with(config).save("--store", "vault");

        Path junk = Programs.write(Programs.newDirectory().resolve("junk"), "pay us");
        for (String key : List.of(newest, ".metadata/" + newest + ".summary", ".metadata/" + newest + ".keys")) {
            vault.mc("cp", junk, vault.path(key)).succeeded();
        }
        var _ = vault.mc("rm", "--recursive", "--force", "--versions", "--bypass", vault.path(""));
        vault.mc("cp", junk, vault.path(newest)).succeeded();
        vault.mc("rm", "--recursive", "--force", vault.path("")).succeeded();

        Machine bare = config.on(new Machine());
        assertThat(bare.run("list")
                        .succeeded()
                        .said("still holds 3 snapshots", "--deleted")
                        .out()
                        .lines())
                .hasSize(1);
        bare.run("download", "latest", "--identity", KEY.file()).exited(1).said("--deleted");
        List<String> locations = bare.run("list", "--deleted")
                .succeededCleanly()
                .out()
                .lines()
                .skip(1)
                .map(row -> row.split(" +", -1)[1])
                .toList();
        assertThat(locations).hasSize(3).allMatch(location -> location.contains("?versionId="));
        assertThat(bare.run("verify", "--deleted").exited(1).out().lines().map(line -> line.split(" +", -1)[0]))
                .containsExactly("ok", "ok", "BAD");
        bare.run("download", locations.get(1), "--deleted", "--identity", KEY.file(), "--keys", "keys")
                .succeeded();
        assertThat(bare.root.resolve("keys/token")).hasContent(TestNode.TOKEN);

        Path data = bare.root.resolve("etcd");
        assertThat(bare.run(
                                "restore",
                                "latest",
                                "--deleted",
                                "--identity",
                                KEY.file(),
                                "--data-dir",
                                data,
                                "--distro",
                                "etcd",
                                "--yes")
                        .succeeded()
                        .out())
                .contains(newest);
        try (var restored = new EtcdServer(EtcdServer.MEMBER, data, true).ready()) {
            assertThat(restored.keys()).isEqualTo(EtcdServer.large().keys());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"compliance", "governance"})
    void eachObjectIsLockedForThePeriod(String mode) {
        Vault vault = Vault.in("minio", "--with-lock");
        Instant start = Instant.now();
        String name = site.with(vault.store(
                        to(KEY),
                        "include-keys: true",
                        "s3-lock: 2d",
                        mode.equals("compliance") ? List.of() : "s3-lock-mode: " + mode))
                .save("--store", "vault");

        for (String key : List.of(name, ".metadata/" + name + ".summary", ".metadata/" + name + ".keys")) {
            JsonNode lock = vault.mc("retention", "info", "--json", vault.path(key))
                    .succeeded()
                    .json();
            assertThat(lock.path("mode").asText()).isEqualToIgnoringCase(mode);
            assertThat(Instant.parse(lock.path("until").asText()))
                    .isBetween(start.plus(Duration.ofDays(2)), Instant.now().plus(Duration.ofHours(49)));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"minio", "seaweedfs"})
    void aBucketWithoutLocksFailsTheStoreAndTheDoctor(String make) {
        Vault vault = Vault.in(make);
        site.with(vault.store("s3-lock: 30d"));

        assertThat(site.machine.finding("vault-put", "--config", site.node.config))
                .startsWith("fail")
                .contains("Object Lock");
        site.run("save").failed(3, "store vault", "Object Lock");
    }

    @Test
    void aNewerLockedCopyThatADeleteMarkerHidesIsNamed() {
        Vault vault = Vault.in("minio", "--with-lock");
        site.with(vault.store("s3-lock: 30d"));
        String older = site.save("--store", "vault");
        String newest = site.save("--store", "vault");
        vault.mc("rm", vault.path(newest)).succeeded();
        Machine bare = vault.store().on(new Machine());

        bare.run("download", "latest").succeeded().said(older, newest + "?versionId=", "is newer", "--deleted");
        bare.run("download", "latest", "--deleted").succeeded().neverSaid(older, "is newer");
    }

    @Test
    void whatTheStoreReceivedAfterATimeIsPassedOverWhateverItsNameSays() {
        Vault vault = Vault.in("minio", "--with-versioning");
        site.with(vault.store("compression: none"));
        String genuine = site.save("--store", "vault");
        Instant forged = SnapshotName.parse(genuine).time().orElseThrow().plusSeconds(1);
        Programs.await("a later second", () -> Instant.now().isAfter(forged));
        Instant breakIn = Instant.now();
        String planted = "on-demand-n1-" + forged.getEpochSecond();
        vault.mc("cp", vault.path(genuine), vault.path(planted)).succeeded();

        vault.store()
                .on(new Machine())
                .run("download", "latest", "--deleted", "--at", breakIn)
                .succeeded()
                .said(planted + ", because the store received it only at", "from the snapshot " + genuine);
    }

    @Test
    void aStoreThatIgnoresTheRequestForVersionsStillShowsItsCopies() {
        Vault vault = Vault.in("minio");
        String name = site.with(vault.store()).save("--store", "vault");
        HttpProxy.Script plainListing =
                (request, server) -> String.valueOf(request.uri().getQuery()).contains("versions")
                        ? HttpProxy.Reply.of(
                                200, "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>")
                        : server.get();

        try (var proxy = new HttpProxy(vault.endpoint(), plainListing)) {
            assertThat(vault.store("s3-proxy: " + proxy.url())
                            .on(new Machine())
                            .run("verify", "--deleted")
                            .succeeded()
                            .out())
                    .startsWith("ok ")
                    .contains(name);
        }
    }

    @Test
    void aStoreThatIgnoresTheLockIsNotBelieved() {
        Vault vault = Vault.in("minio", "--with-lock");
        HttpProxy.Script forgets =
                (request, server) -> String.valueOf(request.uri().getQuery()).startsWith("retention")
                        ? HttpProxy.Reply.error(404, "NoSuchObjectLockConfiguration", "none")
                        : server.get();
        try (var proxy = new HttpProxy(vault.endpoint(), forgets)) {
            site.with(vault.store("s3-lock: 30d", "s3-proxy: " + proxy.url()))
                    .run("save")
                    .failed(3, "did not lock it");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "COMPLIANCE,GOVERNANCE,in GOVERNANCE mode",
        "<RetainUntilDate>\\d+,<RetainUntilDate>2001,until 2001",
        ",,could not be confirmed"
    })
    void aLockThatIsNotShownToBeTheOneAskedForFailsTheStore(String real, String told, String words) {
        Vault vault = Vault.in("minio", "--with-lock");
        HttpProxy.Script lies = (request, server) -> {
            HttpProxy.Reply reply = server.get();
            if (!String.valueOf(request.uri().getQuery()).startsWith("retention")) {
                return reply;
            }
            return real == null
                    ? HttpProxy.Reply.error(403, "AccessDenied", "Access Denied.")
                    : reply.withBody(reply.body().replaceFirst(real, told));
        };
        try (var proxy = new HttpProxy(vault.endpoint(), lies)) {
            site.with(vault.store("s3-lock: 30d", "s3-proxy: " + proxy.url()))
                    .run("save")
                    .failed(3, "was stored, but", words);
        }
    }

    @ParameterizedTest
    @CsvSource({"minio,s3-lock: 30d", "minio,keep-last: 3", "seaweedfs,s3-lock: 30d", "seaweedfs,keep-last: 3"})
    void doctorLeavesNoLockedProbeEvenWhereTheBucketLocksUnasked(String make, String line) {
        Vault vault = Vault.in(make, "--with-lock");
        vault.mc("retention", "set", "--default", "compliance", "1d", "m/" + vault.bucket())
                .succeeded();

        assertThat(site.with(vault.store(line)).run("doctor").succeeded().out())
                .containsPattern("vault-put +ok")
                .containsPattern("vault-delete +ok");

        assertThat(vault.versions()).noneMatch(version -> version.contains(" PUT "));
    }

    @Test
    void anAppendOnlyStoreNeedsNoRightToDeleteAndIsNeverAskedTo() {
        TestBucket bucket = Minio.plain().newBucket().holding(Samples.names("on-demand-n1", 2));
        List<String> user = bucket.minio().userAllowed(bucket.allow("s3:ListBucket", "s3:GetObject", "s3:PutObject"));
        try (var proxy = new HttpProxy(bucket.minio().url(), _ -> HttpProxy.PASS)) {
            site.with(new StoresConfig()
                    .with(
                            "vault",
                            at(bucket),
                            "s3-access-key: " + user.get(1),
                            "s3-secret-key: " + user.get(3),
                            "s3-proxy: " + proxy.url(),
                            "append-only: true",
                            "s3-retention: 1"));

            assertThat(site.run("doctor").succeeded().neverSaid(user.get(3)).out())
                    .contains("vault-put")
                    .doesNotContain("vault-delete");
            bucket.remove(site.save("--prune") + ".zst");
            site.run("prune").succeededCleanly().said("append-only");

            assertThat(proxy.requests())
                    .isNotEmpty()
                    .noneMatch(request -> request.method().equals("DELETE"));
            assertThat(bucket.keys()).hasSize(2);
            assertThat(bucket.allKeys()).noneMatch(key -> key.contains("probe"));
        }
    }
}
