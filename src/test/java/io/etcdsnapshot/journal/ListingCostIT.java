package io.etcdsnapshot.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.AgeKey;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestBucket;
import java.net.URI;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a reader asks of a bucket does not depend on how much the journal holds. */
class ListingCostIT {
    private final TestBucket bucket = Minio.plain().newBucket();

    @AutoClose
    private final HttpProxy proxy = new HttpProxy(bucket.minio().url(), _ -> HttpProxy.PASS);

    private final AgeKey key = AgeKey.generate();

    private Script scriptFor(boolean appendOnly) {
        return new Script(new StoresConfig()
                        .with(
                                "offsite",
                                StoresConfig.at(proxy.url(), bucket.name()),
                                StoresConfig.to(key),
                                "append-only: " + appendOnly))
                .ofCluster("one");
    }

    private Result send(Script script) {
        long chains = script.chains().size();
        return script.tendUntil(() -> {
            var listing = Script.layout(script.snapshots);
            List<String> keys = bucket.allKeys();
            return listing.stream().filter(file -> file.startsWith("rolls")).count() == chains - 1
                    && listing.size() < chains + 64
                    && Script.layout(keys).containsAll(listing)
                    && keys.stream()
                            .filter(name -> name.endsWith(".index"))
                            .anyMatch(name -> Script.tellsAll(bucket, name, chains));
        });
    }

    private List<URI> requestsOf(Script script, Object... command) {
        int before = proxy.requests().size();
        var _ = script.run(List.of(command), "--store=offsite", "--identity", key.file());
        return proxy.requests().stream()
                .skip(before)
                .map(HttpProxy.Request::uri)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void withAnIndexItIsTheSameForOneChainAsForMany(boolean appendOnly) {
        Script script = scriptFor(appendOnly).begin(1, "").tick(2, 3, "/k");
        send(script);
        List<URI> status = requestsOf(script, "status");
        List<URI> moment = requestsOf(script, "get", "latest", "/k", "--at=now");

        for (int second = 5; second < 17; second += 3) {
            script.rotate(second).tick(second, 3, "/k");
            send(script);
        }

        assertThat(script.spans("offsite")).containsExactly("exact 2-17");
        assertThat(requestsOf(script, "status")).hasSameSizeAs(status);
        assertThat(requestsOf(script, "get", "latest", "/k", "--at=now")).hasSameSizeAs(moment);
        assertThat(bucket.allKeys()).filteredOn(name -> name.endsWith(".index")).hasSizeBetween(1, appendOnly ? 15 : 2);
    }

    @Test
    void noBatchThatAnAppendOnlyStoreKeepsBesideItsRollIsListed() {
        Script script = scriptFor(true).begin(1, "").tick(2, 3, "/k");
        send(script);
        List<URI> status = requestsOf(script, "status");

        send(script.tick(5, 60, "/k"));

        assertThat(Script.layout(bucket.allKeys())).contains("batch 4", "chain 1-63", "batch 64");
        assertThat(requestsOf(script, "status")).hasSameSizeAs(status);
    }

    @Test
    void anIndexNeverVouchesForAFileThatHasGone() {
        Script script = scriptFor(false).begin(1, "").tick(2, 3, "/k").rotate(5).tick(5, 1, "/k");
        send(script);

        remove(name -> name.contains("/rolls/"));
        assertThat(script.spans("offsite")).containsExactly("exact 5-6");
        send(script);
        remove(name -> name.contains("/bases/r2-"));
        assertThat(script.spans("offsite")).containsExactly("exact 5-6");

        // The base is encrypted afresh, so what the index says of its bytes no longer holds.
        script.tendUntil(() -> script.spans("offsite").equals(List.of("exact 2-6")));
        script.run("get", "latest", "/k", "--at-revision=3", "--store=offsite", "--identity", key.file())
                .succeededCleanly();
        script.run("verify", "--store=offsite", "--identity", key.file()).succeeded();
    }

    @Test
    void aStoreThatRefusesToDeleteGetsItsRollsAndItsIndexAllTheSame() {
        try (var refusing = new HttpProxy(
                bucket.minio().url(), request -> request.method().equals("DELETE") ? 403 : HttpProxy.PASS)) {
            Script script = new Script(
                            new StoresConfig().with("offsite", StoresConfig.at(refusing.url(), bucket.name())))
                    .ofCluster("one");
            send(script.begin(1, "").tick(2, 3, "/k"));

            send(script.rotate(5).tick(5, 1, "/k").rotate(6)).said("Removing files from the store offsite has failed");

            assertThat(script.spans("offsite")).containsExactly("exact 2-6");
        }
    }

    @ParameterizedTest
    @CsvSource({"503,true", "403,false"})
    void aWatcherThatCannotListAJournalFailsUnlessItOnlyLacksTheRight(int answer, boolean fails) {
        try (var failing = new HttpProxy(
                bucket.minio().url(),
                request -> request.uri().toString().contains(".journal") ? answer : HttpProxy.PASS)) {
            Machine watcher = new StoresConfig()
                    .with("offsite", StoresConfig.at(failing.url(), bucket.name()))
                    .on(new Machine());

            assertThat(watcher.run("status", "--store=offsite").err().contains("the journal cannot be listed"))
                    .isEqualTo(fails);
        }
    }

    @Test
    void aGarbledIndexCostsOnlyTimeAndIsWrittenAgain() {
        Script script = scriptFor(false).begin(1, "").tick(2, 3, "/k").rotate(10);
        send(script);
        bucket.allKeys().stream()
                .filter(name -> name.endsWith(".index"))
                .forEach(name -> bucket.put(name, "{}".getBytes(UTF_8)));

        assertThat(script.spans("offsite")).containsExactly("exact 2-5");
        send(script);
    }

    private void remove(Predicate<String> names) {
        bucket.allKeys().stream().filter(names).forEach(bucket::remove);
    }
}
