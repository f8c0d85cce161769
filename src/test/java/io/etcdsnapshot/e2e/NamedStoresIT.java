package io.etcdsnapshot.e2e;

import static io.etcdsnapshot.testbed.StoresConfig.at;
import static io.etcdsnapshot.testbed.StoresConfig.to;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.AgeKey;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Several stores at once: one save feeds them, each fails alone, and upload catches them up. */
class NamedStoresIT {
    private static final AgeKey KEY = AgeKey.generate();

    private final TestBucket bucket = Minio.plain().newBucket();
    private final NodeWithStores site = new NodeWithStores();

    private static StoresConfig stores() {
        return new StoresConfig();
    }

    @Test
    void oneSaveFeedsEveryStoreInItsOwnFormatAndStandardToolsOpenEach() {
        Path zips = Programs.newDirectory();
        NodeWithStores large = new NodeWithStores(EtcdServer.large());
        large.with(stores().with("offsite", at(bucket), to(KEY))
                .with("twin", at(bucket), "s3-folder: prod/twin", to(KEY), "compression: none")
                .with("nas", large.inShare())
                .with("zips", "dir: " + zips, "compression: zip"));

        String name = large.save();

        Path local = large.node.snapshots.resolve(name);
        assertThat(large.copies())
                .containsExactlyInAnyOrder(
                        "local " + name,
                        "offsite " + name + ".zst.age",
                        "twin " + name + ".age",
                        "nas " + name + ".zst",
                        "zips " + name + ".zip");
        assertThat(KEY.open(bucket.fetch(name + ".zst.age"), "zstd -d")).hasSameBinaryContentAs(local);
        assertThat(KEY.open(bucket.fetch("twin/" + name + ".age"), "cat")).hasSameBinaryContentAs(local);
        Programs.run(
                        "sh",
                        "-c",
                        "zstd -dc \"$0\" | cmp - \"$2\" && unzip -p \"$1\" | cmp - \"$2\"",
                        large.share.resolve(name + ".zst"),
                        zips.resolve(name + ".zip"),
                        local)
                .succeeded();
        assertThat(large.run("verify", name, "--identity", KEY.file())
                        .succeededCleanly()
                        .out()
                        .lines())
                .hasSize(5)
                .allMatch(line -> line.matches("ok  \\S+"));
        assertThat(large.run("list", "-o", "json").succeeded().json().path("items"))
                .hasSize(5);
        assertThat(large.run("status", "--store", "nas", "--store", "twin")
                        .succeeded()
                        .out()
                        .lines()
                        .skip(1))
                .map(row -> row.split(" +", -1)[0])
                .containsExactly("twin", "nas");
    }

    @Test
    void theBuiltProgramFindsItsZstdWhenItIsCalledByARelativePathAndPrintsNoKey() {
        Programs.write(
                site.node.config,
                Programs.read(site.node.config) + stores().with("offsite", at(bucket), to(KEY), "include-keys: true"));
        Tool tool = site.node
                .tool()
                .with("--debug", "--identity", KEY.file())
                .under("sh", "-c", "cd \"${0%/*}\" && exec \"./${0##*/}\" \"$@\"");

        for (String command : List.of("save", "verify", "doctor")) {
            tool.run(command).succeeded().neverSaid(Minio.PASSWORD, KEY.secret(), TestNode.TOKEN);
        }

        assertThat(bucket.keys()).anyMatch(key -> key.endsWith(".zst.age"));
    }

    @Test
    void aZippedSaveStillGivesANamedStoreZstd() {
        String name = site.with(stores().with("nas", site.inShare())).save("--snapshot-compress");

        assertThat(site.shared()).containsExactly(name.replace(".zip", ".zst"));
        assertThat(EtcdServer.keysRestoredFrom(site.download(name, "--store", "nas")))
                .isEqualTo(EtcdServer.small().keys());
    }

    @Test
    void aStoreThatFailsCostsNoOtherAndIsNotPruned() {
        List<String> old = Samples.names("on-demand-n1", 3);
        bucket.holding(old);
        old.forEach(name -> Programs.write(site.share.resolve(name), Samples.contentFor(name)));
        List<String> reader =
                bucket.minio().userAllowed(bucket.allow("s3:ListBucket", "s3:GetObject", "s3:DeleteObject"));
        site.with(stores().with(
                        "offsite",
                        at(bucket),
                        "s3-access-key: " + reader.get(1),
                        "s3-secret-key: " + reader.get(3),
                        "keep-last: 1")
                .with("nas", site.inShare(), "keep-last: 2"));

        String name = site.run("save", "--prune")
                .failed(3, "store offsite", "s3:PutObject")
                .neverSaid(reader.get(3))
                .saved();

        assertThat(bucket.keys()).isEqualTo(old);
        assertThat(site.shared()).containsExactly(old.getLast(), name + ".zst");
        assertThat(site.node.files()).containsExactly(name);
    }

    @Test
    void saveToOneStoreKeepsTheLocalFileOnlyIfThatFails() {
        Path unmounted = site.share.resolve("unmounted");
        site.with(stores().with("offsite", at(bucket), to(KEY), "include-keys: false")
                .with("nas", site.inShare())
                .with("gone", "dir: " + unmounted));

        String first = site.run("save", "--store", "offsite")
                .succeeded()
                .said("not compared", unmounted.toString())
                .saved();
        String second = site.save("--store", "offsite");
        assertThat(bucket.keys()).containsExactly(first, second);
        assertThat(site.node.files()).isEmpty();
        assertThat(site.shared()).isEmpty();

        Result partly = site.run("save", "--store", "nas", "--store", "gone")
                .failed(3, "store gone", "does not exist")
                .said("Keeping the snapshot as");
        assertThat(site.shared()).containsExactly(partly.saved());
        assertThat(site.node.files()).containsExactly(partly.saved().replace(".zst", ""));
        assertThat(unmounted).doesNotExist();
        site.run("verify", "--store", "local").succeededCleanly();
    }

    @Test
    void theLocalFilesThatAFailingStoreLeavesArePrunedToo() {
        site.with(stores().with("nas", site.inShare()).with("gone", "dir: /nowhere"));
        site.node.holding(Samples.names("on-demand-n1", 2));

        String name = site.run("save", "--store", "nas", "--store", "gone", "--prune", "--keep-last", "1")
                .exited(3)
                .saved();

        assertThat(site.node.files()).containsExactly(name.replace(".zst", ""));
    }

    @Test
    void aLossOfKeysShowsAgainstAStoreThatGetsNoCopyThisTime() {
        byte[] earlier = new BoltFile().withKeys(500).snapshot();
        Programs.write(site.share.resolve(Samples.names("on-demand-n1", 1).getFirst()), earlier);

        site.with(stores().with("nas", site.inShare()))
                .run("save", "--store", "local")
                .failed(3, "is suspect", "has 500");
    }

    @Test
    void uploadTakesTheCopyThatNeedsNoIdentityAndTellsOfWhatIsInItsWay() {
        AgeKey other = AgeKey.generate();
        Path third = Programs.newDirectory();
        StoresConfig config = stores().with("a", at(bucket), to(other)).with("b", site.inShare(), to(KEY));
        String name = site.with(config).save("--store", "a", "--store", "b");
        site.with(config.with("c", "dir: " + third, to(KEY)).with("gone", "dir: /nowhere"));

        assertThat(site.run("upload", "--store", "c").succeeded().lines("warning"))
                .singleElement()
                .asString()
                .contains("store gone");
        assertThat(third.resolve(name)).hasSameBinaryContentAs(site.share.resolve(name));

        Programs.run("truncate", "--size=-1", third.resolve(name)).succeeded();
        site.run("upload").failed(3, "store gone").said("The store c has another " + name);
    }

    @Test
    void uploadCatchesEachStoreUpFromTheDiskOrFromAnother() {
        String onDisk = site.save();
        site.with(stores().with("nas", site.inShare()));
        String onShare = site.save("--store", "nas").replace(".zst", "");
        site.with(stores().with("nas", site.inShare()).with("offsite", at(bucket), to(KEY), "include-keys: false"));

        assertThat(site.run("upload", "--dry-run").succeeded().out()).contains(bucket.location(onShare + ".zst.age"));
        assertThat(bucket.allKeys()).isEmpty();
        site.run("upload").succeededCleanly();

        assertThat(site.shared()).containsExactly(onDisk + ".zst", onShare + ".zst");
        assertThat(bucket.keys()).containsExactly(onDisk + ".zst.age", onShare + ".zst.age");
        assertThat(site.node.files()).containsExactly(onDisk);
        site.run("verify", "--identity", KEY.file()).succeededCleanly();
        assertThat(site.run("upload", "-o", "json").succeededCleanly().json().path("saved"))
                .isEmpty();
    }

    @Test
    void anEncryptedCopyIsPassedOnAsItIsOnlyToAStoreWithTheSameKeys() {
        AgeKey other = AgeKey.generate();
        Path elsewhere = Programs.newDirectory();
        StoresConfig config = stores().with("offsite", at(bucket), to(KEY), "include-keys: true");
        String name = site.with(config).save("--store", "offsite");
        site.with(config.with("same", site.inShare(), to(KEY), "include-keys: true")
                .with("other", "dir: " + elsewhere, to(other), "include-keys: true"));

        site.run("upload").failed(3, "the store other", KEY.recipient(), "--identity");
        assertThat(site.share.resolve(name)).hasSameBinaryContentAs(bucket.fetch(name));
        assertThat(elsewhere).isEmptyDirectory();

        site.run("upload", "--identity", KEY.file()).succeededCleanly();
        assertThat(other.open(elsewhere.resolve(name), "zstd -d"))
                .hasSameBinaryContentAs(KEY.open(bucket.fetch(name), "zstd -d"));
        for (Map.Entry<String, AgeKey> store :
                Map.of("same", KEY, "other", other).entrySet()) {
            Path keys = Programs.newDirectory();
            site.download(
                    "latest",
                    "--store",
                    store.getKey(),
                    "--identity",
                    store.getValue().file(),
                    "--keys",
                    keys);
            assertThat(keys.resolve("token")).hasContent(TestNode.TOKEN);
        }
    }

    @Test
    void aStoreHoldsEveryFormatAsOneSeries() {
        var names = new ArrayList<String>();
        for (String format : List.of("compression: none", "compression: zip", "compression: zstd", to(KEY))) {
            names.add(site.with(stores().with("nas", site.inShare(), format, "keep-last: 2", "include-keys: false"))
                    .save("--store", "nas"));
        }
        assertThat(site.shared()).isEqualTo(names);

        site.run("prune").succeededCleanly();

        assertThat(TestNode.namesIn(site.share)).hasSize(4).containsAll(names.subList(2, 4));
    }

    @Test
    void deleteTakesASnapshotInEveryFormatButNotFromAnAppendOnlyStore() {
        site.with(stores().with("nas", site.inShare(), to(KEY), "include-keys: true")
                .with("vault", at(bucket), "append-only: true", "keep-last: 1"));
        String first = site.save();
        String second = site.save("--prune");

        site.run("delete", first).succeeded().said("stays, because the store vault is append-only");
        site.run("delete", second + ".zst", "--store", "local", "--store", "vault")
                .failed(3, "append-only");
        site.run("delete", second, "--store", "vault").failed(1, "append-only");
        site.run("delete", bucket.location(second + ".zst")).failed(1, "append-only");
        site.run("delete", second, "--store", "nas").succeededCleanly();

        assertThat(site.copies())
                .containsExactly("vault " + first + ".zst", "local " + second, "vault " + second + ".zst");
        assertThat(TestNode.namesIn(site.share)).isEmpty();
    }

    @Test
    void onlyTheDiskAndTheS3StoreGetRecords() {
        ApiServer api = ApiServer.fresh();
        site.node.in(api);
        api.withNode("n1", EtcdServer.MEMBER);
        site.with(stores().with("offsite", at(bucket), "s3-folder: other").with("broken", "dir: /nowhere"));

        String name = site.run("save", bucket.flags(), "--encrypt-to", KEY.recipient())
                .failed(3, "store broken")
                .said("server cannot restore")
                .saved();

        assertThat(api.records("/spec/location"))
                .containsExactlyInAnyOrder(
                        "file://" + site.node.snapshots.resolve(name), bucket.location(name + ".age"));
        assertThat(site.run("reconcile", bucket.flags()).succeededCleanly().out())
                .isEmpty();
        site.run("delete", name, bucket.flags(), "--store", "s3").succeededCleanly();
        assertThat(bucket.keys()).noneMatch(key -> key.equals(name + ".age"));
    }

    @Test
    void anEncryptedStoreGetsTheKeysUnaskedAndNeverTheTokensHash() {
        String name = site.with(stores().with("offsite", at(bucket), to(KEY))
                                .with("nas", site.inShare(), to(KEY), "include-keys: false"))
                        .save()
                + ".zst.age";
        site.run("verify", "--identity", KEY.file()).succeededCleanly();

        assertThat(bucket.keys()).containsExactly(".metadata/" + name + ".keys", name);
        assertThat(site.shared()).containsExactly(name);
        assertThat(bucket.stat(name)
                        + Programs.read(bucket.fetch(".metadata/" + name + ".summary"))
                        + Programs.read(site.share.resolve("." + name + ".summary")))
                .contains("n1")
                .doesNotContain(TestNode.TOKEN_HASH);
    }

    @Test
    void keysThatWereNotAskedForAreOnlyWorthAWarning() throws IOException {
        Files.delete(site.node.server.resolve("token"));

        site.with(stores().with("nas", site.inShare(), to(KEY)))
                .run("save")
                .succeeded()
                .said("stored without the node's keys", "include-keys to false");
    }

    @Test
    void aStoreThatIsPlainIsWarnedOfUntilThatIsSaidToBeMeant() {
        site.with(stores().with("nas", site.inShare(), "plain: false"))
                .run("save")
                .succeeded()
                .said("The store nas gets all of etcd's data", "plain: true");
        assertThat(site.machine.finding("nas-encryption", "--config", site.node.config))
                .startsWith("warn");

        site.with(stores().with("nas", site.inShare(), "plain: true")).save();
    }

    @Test
    void aCopyThatExpandsPastItsStatedSizeIsCutOff() {
        Path copy = site.share.resolve(
                site.with(stores().with("nas", site.inShare())).save("--store", "nas"));
        Programs.run("sh", "-c", "head -c 1G /dev/zero | zstd >>\"$0\"", copy).succeeded();

        assertThat(site.run("download", copy, "--to", "-")
                        .exited(1)
                        .said("expands to more than")
                        .out())
                .isEmpty();
        // From a pipe it gets no size in its header.
        Programs.run("sh", "-c", "head -c 1G /dev/zero | zstd >\"$0\"", copy).succeeded();
        assertThat(site.run("verify", copy).exited(1).out()).contains("expands to more than");
    }

    @Test
    void aPolicyThatDemandsAConditionOnEachPutAndDeniesWhatIsAbsentIsNoObstacle() {
        HttpProxy.Script strict = (request, server) -> {
            HttpProxy.Reply denial = HttpProxy.Reply.error(403, "AccessDenied", "Access Denied.");
            if (request.creates() && request.header("If-None-Match").isEmpty()) {
                return denial;
            }
            HttpProxy.Reply reply = server.get();
            return reply.status() == 404 && request.uri().getQuery() == null
                    ? (request.method().equals("HEAD") ? HttpProxy.Reply.of(403, "") : denial)
                    : reply;
        };
        try (var proxy = new HttpProxy(bucket.minio().url(), strict)) {
            site.with(stores().with("offsite", at(bucket), to(KEY), "s3-proxy: " + proxy.url(), "keep-last: 1"))
                    .save();
            bucket.remove(site.save("--prune") + ".zst.age");
            String name = site.save("--prune") + ".zst.age";

            site.run("doctor").succeeded();
            assertThat(bucket.allKeys())
                    .containsExactly(".metadata/" + name + ".keys", ".metadata/" + name + ".summary", name);
        }
    }
}
