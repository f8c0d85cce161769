package io.etcdsnapshot.e2e;

import static io.etcdsnapshot.testbed.StoresConfig.at;
import static io.etcdsnapshot.testbed.StoresConfig.to;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.AgeKey;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an encrypted copy tells with and without an identity. */
class EncryptionIT {
    private static final AgeKey KEY = AgeKey.generate();
    private static final AgeKey OTHER = AgeKey.generate();

    private final NodeWithStores site = new NodeWithStores();

    private String saveTo(Object... lines) {
        return site.with(new StoresConfig().with("nas", site.inShare(), List.of(lines)))
                .save("--store", "nas");
    }

    @Test
    void withoutAnIdentityVerifySaysWhatItCheckedAndDownloadNamesTheRecipients() {
        saveTo(to(KEY));

        Result verified = site.run("verify").succeededCleanly().said("only their stored bytes were checked");
        assertThat(verified.out()).startsWith("ok ").contains("only its stored bytes were checked");
        JsonNode copy = site.run("verify", "-o", "json").json().at("/copies/0");
        assertThat(List.of(copy.get("ok"), copy.get("decrypted"), copy.at("/recipients/0")))
                .map(JsonNode::asText)
                .containsExactly("true", "false", KEY.recipient());
        assertThat(site.run("list", "--wide").succeededCleanly().out()).contains(" good");
        site.run("status", "--store", "nas").succeededCleanly();
        site.run("download", "latest").failed(1, KEY.recipient(), "--identity").neverSaid("damaged", "Passing over");
    }

    @Test
    void afterAChangeOfRecipientOldAndNewCopiesBothRestore() {
        String old = saveTo(to(OTHER));
        String fresh = saveTo(to(KEY));

        for (String name : List.of(old, fresh)) {
            Path data = Programs.newDirectory().resolve("etcd");
            site.machine
                    .run(
                            "restore",
                            name,
                            "--data-dir",
                            data,
                            "--distro",
                            "etcd",
                            "--yes",
                            "--identity",
                            KEY.file(),
                            "--identity",
                            OTHER.file())
                    .succeeded();
            try (var restored = new EtcdServer(EtcdServer.MEMBER, data, true).ready()) {
                assertThat(restored.keys()).isEqualTo(EtcdServer.small().keys());
            }
        }
        // The newest may be good, so an older one does not stand in for it.
        site.run("download", "latest", "--identity", OTHER.file(), "--debug")
                .exited(1)
                .said(KEY.recipient())
                .neverSaid(OTHER.secret());
        Result half = site.run("verify", "--identity", KEY.file(), "-o", "json").failed(1, "1 of 2", "--identity");
        assertThat(half.json().at("/copies/0/damaged").asBoolean(true)).isFalse();
        assertThat(half.json().at("/copies/0/problem").asText()).contains(OTHER.recipient());
    }

    /** The first place is in the recipient's lines of the header, where damage looks like a wrong key. */
    @ParameterizedTest
    @CsvSource({"flip,50", "flip,300", "flip,-1", "cut,100", "cut,-1"})
    void aFlipOrACutIsFoundWithAndWithoutTheIdentity(String harm, int place) throws IOException {
        Path good = site.share.resolve(saveTo(to(KEY)));
        Path bad = site.share.resolve(saveTo(to(KEY)));
        byte[] stored = Files.readAllBytes(bad);
        int at = Math.floorMod(place, stored.length);
        Files.write(bad, harm.equals("flip") ? Samples.flipped(stored, at) : Arrays.copyOf(stored, at));

        for (List<?> identity : List.of(List.of(), List.of("--identity", KEY.file()))) {
            assertThat(site.run("verify", identity).failed(1, "1 of 2").out())
                    .contains("ok  file://" + good, "BAD file://" + bad);
        }
        assertThat(site.download("latest", "--identity", KEY.file())).hasSameBinaryContentAs(KEY.open(good, "zstd -d"));
    }

    @Test
    void aCopyWithoutItsSummaryIsNotCalledChecked() throws IOException {
        String name = saveTo(to(KEY));
        Files.delete(site.share.resolve("." + name + ".summary"));

        assertThat(site.run("verify", name).exited(1).out()).startsWith("ERR").contains("no summary");
        site.run("verify", name, "--identity", KEY.file()).succeededCleanly();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "encrypt-to: []",
                "encrypt-to:",
                "encrypt-to: /no/such/file",
                "encrypt-to: age1mistyped",
                "encrypt_to: age1x",
                "include-keys: true"
            })
    void keysThatCannotBeUsedNeverMeanPlaintext(String line) {
        site.with(new StoresConfig().with("nas", site.inShare(), line));

        site.run("save").failed(3, "store nas", "config.yaml line 4");
        site.run("upload").failed(1, "store nas");

        assertThat(site.share).isEmptyDirectory();
    }

    @Test
    void nothingPlainIsSentToAnEncryptedBucket() {
        TestBucket bucket = Minio.plain().newBucket();
        ApiServer api = ApiServer.fresh();
        api.kubectl(
                        "-n",
                        "kube-system",
                        "create",
                        "configmap",
                        "k3s-etcd-snapshot-extra-metadata",
                        "--from-literal=spec=of-the-cluster")
                .succeeded();
        site.node.in(api);
        site.with(new StoresConfig()
                .with(
                        "offsite",
                        at(bucket),
                        "s3-folder: prod/named",
                        to(KEY),
                        "compression: none",
                        "include-keys: true"));

        site.run("save", bucket.flags(), "--encrypt-to", KEY.recipient()).succeeded();

        assertThat(bucket.allKeys())
                .hasSize(6)
                .allSatisfy(key -> assertThat(Programs.read(bucket.fetch(key)))
                        .startsWith(key.endsWith(".summary") ? "{" : "age-encryption.org/v1\n")
                        .doesNotContain("/registry/", "of-the-cluster", TestNode.TOKEN, "site=one"));
    }

    @Test
    void thePartsThatACrashWouldLeaveInTheBucketAreEncrypted() {
        try (var minio = new Minio(Optional.empty(), Map.of());
                var proxy = new HttpProxy(
                        minio.url(),
                        request -> request.creates() || request.method().equals("DELETE") ? 403 : HttpProxy.PASS)) {
            new NodeWithStores(EtcdServer.large())
                    .with(new StoresConfig()
                            .with(
                                    "offsite",
                                    at(minio.newBucket()),
                                    to(KEY),
                                    "compression: none",
                                    "s3-proxy: " + proxy.url()))
                    .run("save")
                    .failed(3, "store offsite");

            assertThat(minio.unfinishedParts())
                    .hasSizeGreaterThan(1)
                    .map(Programs::read)
                    .anyMatch(part -> part.contains("age-encryption.org/v1"))
                    .noneMatch(part -> part.contains("/bulk/") || part.contains("/registry/"));
        }
    }

    @Test
    void theKeysUnpackInsideTheirDirectoryAndOpenWithStandardTools() throws IOException {
        Programs.write(Path.of(site.node.config + ".d/50-rancher.yaml"), "tls-san: [a]\n");
        String name = saveTo(to(KEY), "include-keys: true");
        Path keys = Programs.newDirectory().resolve("keys");

        site.download("latest", "--identity", KEY.file(), "--keys", keys);

        assertThat(keys.resolve("token")).hasContent(TestNode.TOKEN);
        assertThat(keys.resolve("config.yaml")).hasSameBinaryContentAs(site.node.config);
        assertThat(keys.resolve("config.yaml.d/50-rancher.yaml")).hasContent("tls-san: [a]");
        assertThat(Files.getPosixFilePermissions(keys.resolve("token")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(Programs.run("unzip", "-p", KEY.open(site.share.resolve("." + name + ".keys"), "cat"), "token")
                        .out())
                .isEqualTo(TestNode.TOKEN + "\n");

        Path trap = Programs.newDirectory();
        Path outside = Programs.newDirectory();
        Files.createSymbolicLink(trap.resolve("config.yaml.d"), outside);
        site.run("download", "latest", "--identity", KEY.file(), "--keys", trap, "--to", outside)
                .failed(2, "is a link");
        site.run("download", "latest", "--identity", KEY.file(), "--keys", keys, "--to", outside)
                .failed(2, "exists already");
        assertThat(outside).isEmptyDirectory();

        Files.delete(site.share.resolve("." + name + ".keys"));
        assertThat(site.run("verify").exited(1).out())
                .startsWith("BAD")
                .contains("keys that were stored with it are missing");
    }

    @ParameterizedTest
    @ValueSource(strings = {"../escaped", "pki/../../escaped", "/tmp/escaped"})
    void forgedKeysCannotWriteOutsideTheDirectory(String entry) throws IOException {
        String name = saveTo(to(KEY), "include-keys: true");
        Files.delete(site.share.resolve("." + name + ".summary"));
        Path zip = Programs.write(
                Programs.newDirectory().resolve("zip"),
                Samples.zipped("{\"version\":1}".getBytes(UTF_8), "keys.json", entry));
        Programs.run("age", "-r", KEY.recipient(), "-o", site.share.resolve("." + name + ".keys"), zip)
                .succeeded();
        Path home = Programs.newDirectory();

        site.run("download", name, "--identity", KEY.file(), "--keys", home.resolve("keys"), "--to", home)
                .failed(1, "no plain path");

        assertThat(home).isEmptyDirectory();
    }

    @Test
    void aNodeThatLacksItsTokenStillStoresTheSnapshotAndKeepsTheLastCopyWithKeys() throws IOException {
        String first = saveTo(to(KEY), "include-keys: true", "keep-last: 1");
        Files.delete(site.node.server.resolve("token"));

        String second = site.run("save", "--prune", "--store", "nas")
                .failed(3, "stored without the node's keys")
                .saved();

        site.run("prune").succeeded();

        assertThat(site.shared()).containsExactly("." + first + ".keys", first, second);
    }

    @Test
    void aConfigFileThatNamesTheStoresIsStoredWithoutThem() {
        site.node.configured(new StoresConfig()
                .with("nas", site.inShare(), to(KEY), "include-keys: true")
                .toString());
        site.save();
        Path keys = Programs.newDirectory();

        Result download = site.run("download", "latest", "--identity", KEY.file(), "--keys", keys, "--to", keys)
                .succeeded();

        assertThat(keys.resolve("config.yaml"))
                .hasContent("data-dir: \"" + site.node.data + "\"\nnode-label: [\"site=one\"]\n");
        assertThat(download.out()).contains("--cluster-reset").doesNotContain("--config");
    }
}
