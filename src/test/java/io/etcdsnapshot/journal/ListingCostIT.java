package io.etcdsnapshot.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.AgeKey;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestBucket;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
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
                        "append-only: " + appendOnly));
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

    private int requestsOf(Script script, Object... command) {
        int before = proxy.requests().size();
        var _ = script.run(List.of(command), "--store=offsite", "--identity", key.file());
        return proxy.requests().size() - before;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void withAnIndexItIsTheSameForOneChainAsForMany(boolean appendOnly) {
        Script script = scriptFor(appendOnly).begin(1, "").tick(2, 3, "/k");
        send(script);
        int status = requestsOf(script, "status");
        int moment = requestsOf(script, "get", "latest", "/k", "--at=now");

        for (int second = 10; second < 50; second += 10) {
            script.rotate(second).tick(second + 1, 3, "/k");
            send(script);
        }

        assertThat(script.spans("offsite")).containsExactly("exact 1-16");
        assertThat(requestsOf(script, "status")).isEqualTo(status);
        assertThat(requestsOf(script, "get", "latest", "/k", "--at=now")).isEqualTo(moment);
        assertThat(bucket.allKeys()).filteredOn(name -> name.endsWith(".index")).hasSizeBetween(1, appendOnly ? 15 : 2);
    }

    @Test
    void noBatchThatAnAppendOnlyStoreKeepsBesideItsRollIsListed() {
        Script script = scriptFor(true).begin(1, "").tick(2, 3, "/k");
        send(script);
        int status = requestsOf(script, "status");

        send(script.tick(5, 60, "/k"));

        assertThat(Script.layout(bucket.allKeys())).contains("batch 4", "chain 1-63", "batch 64");
        assertThat(requestsOf(script, "status")).isEqualTo(status);
    }

    @Test
    void anIndexNeverVouchesForAFileThatHasGone() {
        Script script =
                scriptFor(false).begin(1, "").tick(2, 3, "/k").rotate(10).tick(11, 1, "/k");
        send(script);

        remove(name -> name.contains("/rolls/"));
        assertThat(script.spans("offsite")).containsExactly("exact 4-5");
        send(script);
        remove(name -> name.contains("/bases/r1-"));
        assertThat(script.spans("offsite")).containsExactly("exact 4-5");

        // The base is encrypted afresh, so what the index says of its bytes no longer holds.
        script.tendUntil(() -> script.spans("offsite").equals(List.of("exact 1-5")));
        script.run("get", "latest", "/k", "--at-revision=2", "--store=offsite", "--identity", key.file())
                .succeededCleanly();
        script.run("verify", "--store=offsite", "--identity", key.file()).succeeded();
    }

    @Test
    void aGarbledIndexCostsOnlyTimeAndIsWrittenAgain() {
        Script script = scriptFor(false).begin(1, "").tick(2, 3, "/k").rotate(10);
        send(script);
        bucket.allKeys().stream()
                .filter(name -> name.endsWith(".index"))
                .forEach(name -> bucket.minio()
                        .mc(
                                "cp",
                                Programs.write(Programs.newDirectory().resolve("index"), "{}"),
                                "m/" + bucket.name() + "/" + name)
                        .succeeded());

        assertThat(script.spans("offsite")).containsExactly("exact 1-4");
        send(script);
    }

    private void remove(Predicate<String> names) {
        bucket.allKeys().stream()
                .filter(names)
                .forEach(name -> bucket.minio()
                        .mc("rm", "m/" + bucket.name() + "/" + name)
                        .succeeded());
    }
}
