package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Relay;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.StubEtcd;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever the bucket does, the local snapshot is taken and the exit code tells the truth. */
class S3FaultsIT {
    private static final List<String> OLD = Samples.names("on-demand-n1", 3);

    private final Minio minio = Minio.plain();
    private final TestNode node = TestNode.of(EtcdServer.small());
    private final TestBucket bucket = minio.newBucket();
    private final Tool tool = node.tool().inProcess().with(bucket.flags());

    @ParameterizedTest
    @CsvSource({
        "--s3-secret-key=wrong-MARKER,SignatureDoesNotMatch,--s3-secret-key",
        "--s3-access-key=wrong-MARKER,InvalidAccessKeyId,--s3-access-key",
        "--s3-session-token=wrong-MARKER,InvalidToken,--s3-session-token",
        "--s3-bucket=absent,bucket absent at http://127.0.0.1,create it",
        "--s3-endpoint=http://127.0.0.1:1,connection refused,the store is up",
        "--s3-proxy=http://me:wrong-MARKER@127.0.0.1:1,through the proxy 127.0.0.1:1,the store is up",
        "--s3-bucket=,bucket name was not set,--s3-bucket"
    })
    void aFailingStoreCostsOnlyItsOwnCopy(String flag, String cause, String cure) {
        bucket.holding(OLD);
        Result save = tool.asProcess()
                .run("save", flag, "--s3-retention=1", "--debug", "-o", "json")
                .failed(3, cause, cure)
                .neverSaid("MARKER", Minio.PASSWORD);
        assertThat(save.json().path("saved").findValuesAsText("store")).containsExactly("local");
        node.tool().inProcess().run("verify", save.saved()).succeededCleanly();

        assertThat(tool.run("list", flag).failed(3, cause, cure).out()).contains(save.saved());
        assertThat(bucket.keys()).isEqualTo(OLD);
    }

    @Test
    void theRightRegionIsNamedOrDiscovered() {
        try (var elsewhere = new Minio(Optional.empty(), Map.of("MINIO_SITE_REGION", "eu-north-1"))) {
            TestBucket distant = elsewhere.newBucket("--region=eu-north-1");
            tool.run("save", distant.flags())
                    .failed(
                            3,
                            distant.name(),
                            elsewhere.url(),
                            "us-east-1",
                            "AuthorizationHeaderMalformed",
                            "--s3-region eu-north-1");
            assertThat(tool.save(distant.flags(), "--s3-region=eu-north-1")).isIn(distant.keys());

            ApiServer api = ApiServer.fresh();
            node.in(api).configured("etcd-s3-region: \"\"\n");
            assertThat(node.tool().inProcess().save(distant.flags())).isIn(distant.keys());
            assertThat(api.records())
                    .map(record -> record.at("/spec/s3"))
                    .filteredOn(s3 -> s3.has("bucket"))
                    .isNotEmpty()
                    .noneMatch(s3 -> s3.has("region"));
        }
    }

    @Test
    void aMissingRightToDeleteIsNamedOnce() {
        bucket.holding(OLD);
        tool.run(
                        "prune",
                        "--s3-retention=1",
                        minio.userAllowed(bucket.allow("s3:PutObject", "s3:GetObject", "s3:ListBucket")))
                .failed(3, "s3:DeleteObject", "AccessDenied")
                .neverSaid("deleted.");
        assertThat(bucket.keys()).isEqualTo(OLD);
    }

    @Test
    void nothingIsPrunedForAnUploadThatTheStoreOnlyClaims() {
        bucket.holding(OLD);
        try (var forgetful = new HttpProxy(
                minio.url(),
                (request, server) ->
                        request.creates() ? HttpProxy.Reply.of(200, "").withHeader("ETag", "\"x\"") : server.get())) {
            tool.run("save", "--s3-proxy", forgetful.url(), "--s3-retention=1")
                    .failed(3, "does not list", "nothing there is pruned");
        }
        assertThat(bucket.keys()).isEqualTo(OLD);
    }

    @Test
    void passingErrorsAreRetried() {
        node.listeningOn(EtcdServer.large().url());
        var refusals = new AtomicInteger(2);
        try (var flaky = new HttpProxy(
                minio.url(), request -> request.isPart() && refusals.getAndDecrement() > 0 ? 503 : HttpProxy.PASS)) {
            String name = tool.save("--s3-proxy", flaky.url());
            assertThat(flaky.requests())
                    .filteredOn(HttpProxy.Request::isPart)
                    .hasSize(2
                            + (int) Math.ceilDiv(
                                    node.snapshots.resolve(name).toFile().length(), 8 << 20));
            assertThat(Programs.run("cmp", bucket.fetch(name), node.snapshots.resolve(name))
                            .exit())
                    .isZero();
        }
    }

    @Test
    void aBusyStoreIsWaitedForButNotByTheLocalCopy() {
        node.listeningOn(EtcdServer.large().url());
        var attempts = new AtomicInteger();
        try (var busy = new HttpProxy(minio.url(), request -> {
            if (!request.uri().toString().endsWith("?uploads")) {
                return HttpProxy.PASS;
            } else if (attempts.incrementAndGet() <= 5) {
                return 503;
            }
            Programs.await("the local copy", () -> node.files().size() == 1);
            return HttpProxy.PASS;
        })) {
            assertThat(tool.save("--s3-proxy", busy.url())).isIn(bucket.keys());
            assertThat(attempts).hasValue(6);
        }
    }

    @Test
    void aStalledStoreNeitherHoldsUpTheLocalCopyNorOutlastsItsLimit() {
        node.listeningOn(EtcdServer.large().url());
        var gate = new CompletableFuture<Integer>();
        try (var stalled =
                new HttpProxy(minio.url(), request -> request.isPart() ? Task.await(gate) : HttpProxy.PASS)) {
            Result impatient = tool.asProcess()
                    .run("save", "--s3-proxy", stalled.url(), "--s3-timeout=3s")
                    .failed(3, "took more than 3s", "--s3-timeout");
            assertThat(impatient.lines("info"))
                    .filteredOn(line -> line.contains("saved."))
                    .hasSize(1);
            assertThat(stalled.requests().getLast().method()).isEqualTo("DELETE");

            Programs.Running patient = tool.start("save", "--s3-proxy", stalled.url());
            Programs.await("the local copy", () -> node.files().size() == 2);
            assertThat(bucket.keys()).isEmpty();
            gate.complete(HttpProxy.PASS);
            assertThat(List.of(patient.finish().succeededCleanly().saved())).isEqualTo(bucket.keys());
        }
    }

    @ParameterizedTest
    @CsvSource({"INT,130", "TERM,143", "KILL,137"})
    void partsGoUpMidStreamAndAreGivenUpAfterASignal(String signal, int exit) throws IOException {
        try (var relay = new Relay(EtcdServer.large().port()).holdingAfter(24 << 20)) {
            Programs.Running save = node.listeningOn(relay.url())
                    .tool()
                    .takingSigint()
                    .start("save", bucket.flags(), "--idle-timeout=2m");
            Programs.await("a part", () -> !minio.unfinishedParts().isEmpty());
            save.signal(signal).finish().exited(exit);
        }
        assertThat(minio.unfinishedParts().isEmpty()).isEqualTo(!signal.equals("KILL"));
        assertThat(bucket.keys()).isEmpty();

        node.listeningOn(EtcdServer.small().url());
        String name = tool.save();
        assertThat(minio.unfinishedParts()).isEmpty();
        assertThat(TestNode.namesIn(node.sidecar(""))).containsExactly(name + ".summary");
    }

    @Test
    void aSignalDuringTheUploadKeepsTheLocalCopy() {
        node.listeningOn(EtcdServer.large().url());
        try (var stalled = new HttpProxy(
                minio.url(),
                request -> request.uri().toString().contains("partNumber=3")
                        ? Task.await(new CompletableFuture<Integer>())
                        : HttpProxy.PASS)) {
            Programs.Running save = tool.start("save", "--s3-proxy", stalled.url());
            Programs.await(
                    "the other parts",
                    () -> save.errors().contains("saved.")
                            && minio.unfinishedParts().size() >= 2);
            String name = save.signal("TERM").finish().exited(143).saved();

            assertThat(minio.unfinishedParts()).isEmpty();
            assertThat(bucket.keys()).isEmpty();
            node.tool().inProcess().run("verify", name).succeededCleanly();
        }
    }

    @Test
    void aCorruptStreamIsNeverCompleted() {
        byte[] corrupt = Samples.flipped(Samples.snapshot(9000), 30 << 20);
        try (var stub = new StubEtcd(corrupt, corrupt.length)) {
            tool.run("save", "--endpoints", stub.url()).failed(1, "does not match");
        }
        assertThat(bucket.keys()).isEmpty();
        assertThat(minio.unfinishedParts()).isEmpty();
    }
}
