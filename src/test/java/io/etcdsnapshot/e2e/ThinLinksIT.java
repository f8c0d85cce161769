package io.etcdsnapshot.e2e;

import static io.etcdsnapshot.testbed.StoresConfig.at;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.testbed.Azurite;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.ThinLink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A store that is slow, or drops out, gets its copy in the end, and costs no other store and no later save. */
class ThinLinksIT {
    private static final long PART = 8 << 20;

    private final TestBucket bucket = Minio.plain().newBucket();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachDropCostsOnlyThePartInFlight(boolean inAzure) throws IOException {
        var container = new Azurite();
        var site = new NodeWithStores(EtcdServer.large());
        site.machine.environment.putAll(Azurite.TRUST);
        // The first outage is longer than the attempts of an ordinary request.
        try (var link = new ThinLink(
                inAzure ? Azurite.port() : bucket.minio().port(),
                12 << 20,
                new ThinLink.Drop(PART * 3 / 2, Duration.ofSeconds(3), false),
                new ThinLink.Drop(PART * 4, Duration.ofSeconds(1), true))) {
            List<Object> place = inAzure
                    ? Programs.words(container.withKey(), "azure-endpoint: " + Azurite.endpoint(link.port()))
                    : Programs.words(at("http://127.0.0.1:" + link.port(), bucket.name()));

            String name = site.with(new StoresConfig().with("edge", place, "compression: none", "link-timeout: 3s"))
                    .save();

            Path local = site.node.snapshots.resolve(name);
            assertThat(inAzure ? container.fetch(name) : bucket.fetch(name)).hasSameBinaryContentAs(local);
            assertThat(link.hasDroppedAsTold()).isTrue();
            assertThat(link.sent()).isLessThan(Files.size(local) + 2 * PART);
        }
    }

    @Test
    void aDownloadThatBreaksOffGoesOnWhereItWas() throws IOException {
        var site = new NodeWithStores(EtcdServer.large());
        String name = site.with(new StoresConfig().with("edge", at(bucket), "compression: none"))
                .save();
        var cut = new AtomicBoolean();
        HttpProxy.Script cutsTheFirst = (request, server) -> {
            HttpProxy.Reply reply = server.get();
            return reply.body().length() > PART && !cut.getAndSet(true) ? reply.cutAfter(1 << 20) : reply;
        };
        try (var proxy = new HttpProxy(bucket.minio().url(), cutsTheFirst)) {
            site.with(new StoresConfig().with("edge", at(bucket), "s3-proxy: " + proxy.url()));

            assertThat(site.download(name, "--store", "edge"))
                    .hasSameBinaryContentAs(site.node.snapshots.resolve(name));
            assertThat(proxy.requests())
                    .anyMatch(request -> request.header("Range").matches("bytes=[1-9]\\d{5,6}-\\d+"));
        }
    }

    @Test
    void aLimitSlowsAnUploadAndOnlyATotalCutsItOff() {
        var site = new NodeWithStores(EtcdServer.large());
        StoresConfig config = new StoresConfig()
                .with("edge", at(bucket), "limit-upload: 64Ki", "s3-timeout: 3s")
                .with("nas", site.inShare(), "limit-upload: 64Ki", "s3-timeout: 3s");

        Result result = site.with(config).run("save").exited(3).neverSaid("--s3-timeout");

        assertThat(result.lines("error|fatal"))
                .hasSize(2)
                .allMatch(line -> line.contains("took more than 3s") && line.contains("raise s3-timeout"));
        assertThat(bucket.keys()).isEmpty();
        assertThat(site.shared()).isEmpty();
    }

    @Test
    void aSlowStoreHoldsUpNeitherTheNextSaveNorAnotherStoreAndIsCaughtUpLater() {
        var site = new NodeWithStores();
        var gate = new CompletableFuture<Integer>();
        try (var slow = new HttpProxy(
                bucket.minio().url(),
                request -> request.creates() && request.uri().getPath().endsWith(".zst")
                        ? Task.await(gate)
                        : HttpProxy.PASS)) {
            site.with(new StoresConfig()
                    .with("edge", at(bucket), "s3-proxy: " + slow.url())
                    .with("nas", site.inShare()));
            Machine.Running first = site.machine
                    .start("--config", site.node.config, "save", "--scheduled")
                    .awaitWords("saved. (store nas)");

            String second = site.run("save", "--scheduled", "--wait=2s")
                    .failed(3, "store edge", "an earlier command of this node is still at work")
                    .saved();
            assertThat(site.node.files()).hasSize(2).contains(second);
            assertThat(site.shared()).hasSize(2);

            gate.complete(HttpProxy.PASS);
            first.finish().succeededCleanly();
            assertThat(bucket.keys()).hasSize(1);
            site.run("save", "--scheduled")
                    .succeededCleanly()
                    .said("Sending the earlier snapshot " + second + " to the store edge");
            assertThat(bucket.keys()).hasSize(3).isEqualTo(site.shared());
        }
    }

    @Test
    void aScheduledSaveSendsWhatItsOwnSeriesLacksNewestFirst() {
        var site = new NodeWithStores();
        List<String> missed =
                Stream.generate(() -> site.save("--scheduled")).limit(2).toList();
        site.save("--name", "by-hand");
        site.with(new StoresConfig().with("edge", at(bucket)));
        site.save("--name", "scheduled");
        assertThat(bucket.keys()).hasSize(1);

        Result result = site.run("save", "--scheduled", "-o", "json").succeededCleanly();

        assertThat(result.err())
                .containsSubsequence("earlier snapshot " + missed.getLast(), "earlier snapshot " + missed.getFirst());
        assertThat(result.json().path("saved")).hasSize(2);
        assertThat(bucket.keys()).hasSize(4).allMatch(key -> key.startsWith("scheduled-"));
        site.run("verify").succeededCleanly();
    }

    @Test
    void anEarlierSnapshotThatIsSlowToFetchHoldsUpNoOtherSave() {
        var site = new NodeWithStores();
        bucket.put(
                Samples.names("on-demand-n1", 1).getFirst(),
                new BoltFile().withKeys(3).snapshot());
        var fetching = new CompletableFuture<Boolean>();
        var gate = new CompletableFuture<Integer>();
        try (var slow = new HttpProxy(
                bucket.minio().url(),
                request -> request.method().equals("GET")
                                && request.uri().getPath().contains("/prod/on-demand")
                                && request.header("Range").isEmpty()
                                && fetching.complete(true)
                        ? Task.await(gate)
                        : HttpProxy.PASS)) {
            site.with(new StoresConfig().with("edge", at(bucket), "s3-proxy: " + slow.url()));
            Machine.Running first = site.machine.start("--config", site.node.config, "save", "--prune");
            Programs.await("the fetch", fetching::isDone);

            site.run("save", "--store", "local", "--wait=0s").succeeded();

            gate.complete(HttpProxy.PASS);
            first.finish().succeeded();
        }
    }
}
