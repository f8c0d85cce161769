package io.etcdsnapshot.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Stored;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whether a kubeadm node's API server could read the Secrets that a restore brings back. */
class SecretsTest {
    private static final String AT = "/registry/secrets/default/a";
    private static final byte[] SECRET = "k8s\0 an object".getBytes(UTF_8);
    private static final byte[] KEY = Stored.KEY;

    private final Scene scene = new Scene().underKubeadm("cp1", Scene.URL);

    private static byte[] encrypted(String provider, String keyName) {
        return Stored.encrypted(provider, keyName, AT, SECRET, 1);
    }

    private void storing(byte[]... history) {
        BoltFile file = Scene.alone().ofCluster("id");
        Stream.of(history).forEach(value -> file.put(AT, value));
        scene.snapshotOf(file);
    }

    private void withKey(String provider, byte[] key) {
        scene.machine.write("etc/keys.yaml", Stored.config(provider, key));
        scene.pod("kube-apiserver", List.of("--encryption-provider-config=/etc/keys.yaml"));
    }

    private String plan(Object... flags) {
        return scene.restore("--dry-run", List.of(flags)).succeededCleanly().out();
    }

    @ParameterizedTest
    @ValueSource(strings = {"aescbc", "aesgcm"})
    void aKeyOfTheRightNameIsTriedAndNotJustBelieved(String provider) {
        storing(encrypted(provider, "retired"), encrypted(provider, "key1"));

        withKey(provider, KEY);
        assertThat(plan())
                .contains("secrets: they are encrypted, with keys that are in")
                .doesNotContain("Unchecked");

        withKey(provider, new byte[32]);
        scene.refuses(scene.command("--yes"), 1, "encrypted with the " + provider + " key key1", "keys.yaml");
    }

    /** k3s names a key for the time of its rotation. */
    @ParameterizedTest
    @ValueSource(strings = {"aescbckey-2026-12-29T04:05:00Z", "aescbckey-2026-12-29T04:05:00+01:00", "any:name"})
    void aKeysNameMayHoldColons(String name) {
        storing(encrypted("aescbc", name));
        withKey("aescbc", KEY);
        scene.refuses(scene.command("--yes"), 1, "encrypted with the aescbc key " + name.replace(":name", "") + ",");

        scene.machine.write("etc/keys.yaml", Stored.config("aescbc", KEY).replace("key1", '"' + name + '"'));
        assertThat(plan()).contains("secrets: they are encrypted, with keys that are in");
    }

    /** k3s#5763, on kubeadm. */
    @Test
    void withEncryptionOffTheOperatorHasToAcceptTheLoss() {
        storing(encrypted("aescbc", "key1"));

        scene.refuses(scene.command("--yes"), 1, "lacks --encryption-provider-config", "--accept-unreadable-secrets");
        assertThat(plan("--accept-unreadable-secrets"))
                .contains("Unchecked  secrets: the snapshot has Secrets that are encrypted");
    }

    @Test
    void plainSecretsNeedTheIdentityProvider() {
        storing(SECRET);
        assertThat(plan()).contains("secrets: none is encrypted");

        withKey("aescbc", KEY);
        scene.refuses(scene.command("--yes"), 1, "Secrets that are not encrypted");
    }

    @Test
    void aKeyThatCannotBeTriedIsNotCalledChecked() {
        storing("k8s:enc:kms:v2:vault:noise".getBytes(UTF_8));
        withKey("aescbc", KEY);
        scene.machine.write("etc/keys.yaml", "resources: [{resources: [secrets], providers: [{kms: {name: vault}}]}]");

        assertThat(plan()).contains("Unchecked  secrets:", "which its plugin has not opened for us");
    }

    @Test
    void aValueThatIsCutShortDoesNotOpen() {
        storing("k8s:enc:aesgcm:v1:key1:x".getBytes(UTF_8));
        withKey("aesgcm", KEY);

        scene.refuses(scene.command("--yes"), 1, "cannot be read");
    }

    /** pharos-cluster#260 */
    @Test
    void ofTwoKeysOfOneNameTheNodeMustHaveBoth() {
        BoltFile file = Scene.alone().ofCluster("id");
        for (int i = 0; i < 6; i++) {
            byte[] value = Stored.encrypted("aesgcm", "key1", AT + i, SECRET, i);
            value[value.length - 1] ^= (byte) (i % 3 == 0 ? 0 : 1); // As if under the other key.
            file.put(AT + i, value);
        }
        scene.snapshotOf(file);
        withKey("aesgcm", KEY);

        scene.refuses(scene.command("--yes"), 1, "cannot be read", "4 values");
    }

    @ParameterizedTest
    @CsvSource({
        "deployments.apps,secrets,true",
        "*.apps,*.*,true",
        "*.*,secrets,true",
        "*.*,*.apps,false",
        "*.apps,deployments.apps,false",
        "deployments,secrets,false"
    })
    void eachKindIsTriedByItsOwnRule(String withTheKey, String withoutIt, boolean opens) {
        String at = "/registry/deployments/default/a";
        scene.snapshotOf(Scene.alone().ofCluster("id").put(at, Stored.encrypted("aesgcm", "key1", at, SECRET, 1)));
        withKey("aesgcm", KEY);
        scene.machine.write("etc/keys.yaml", """
                resources:
                - {resources: ["%s"], providers: [{identity: {}}]}
                - {resources: ["%s"], providers: [{aesgcm: {keys: [{name: key1, secret: "%s"}]}}]}
                """.formatted(
                        withoutIt, withTheKey, Base64.getEncoder().encodeToString(KEY)));

        if (opens) {
            assertThat(plan()).contains("they are encrypted, with keys");
        } else {
            scene.refuses(scene.command("--yes"), 1, "deployments that are encrypted");
        }
    }

    @Test
    void aValueThatWasLaterWrittenPlainDoesNotCount() {
        String at = "/registry/configmaps/default/a";
        scene.snapshotOf(Scene.alone()
                .ofCluster("id")
                .put(at, Stored.encrypted("aesgcm", "lost", at, SECRET, 1))
                .put(at, SECRET));

        assertThat(plan()).contains("none is encrypted");
    }
}
