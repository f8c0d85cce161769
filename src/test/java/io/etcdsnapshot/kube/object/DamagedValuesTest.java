package io.etcdsnapshot.kube.object;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.database.KeySpace;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.Stored;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Yaml;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** Whatever has happened to a value, reading it gives an object or a reason, and never a crash. */
class DamagedValuesTest {
    private static final String AT = "/registry/statefulsets/a/b";
    private static final Keyring KEYS = new Keyring(List.of(new Keyring.Place(
            "the test",
            () -> Optional.of(EncryptionConfig.of(
                    Yaml.of(Path.of("keys"), Stored.config("aesgcm", Stored.KEY).getBytes(UTF_8)))))));

    /** It has a map, a list, a time, a quantity, an IntOrString, an inline message and embedded JSON. */
    private static byte[] statefulSet() {
        byte[] metadata = Stored.message()
                .text(1, "b")
                .bytes(8, Stored.message().number(1, 1_700_000_000).build())
                .bytes(11, Stored.message().text(1, "app").text(2, "web").build())
                .bytes(
                        17,
                        Stored.message()
                                .bytes(
                                        7,
                                        Stored.message()
                                                .text(1, "{\"f:spec\":{}}")
                                                .build())
                                .build())
                .build();
        byte[] volume = Stored.message()
                .text(1, "v")
                .bytes(2, nested(Stored.message().text(1, "1Gi"), 2, 2))
                .build();
        byte[] spec = Stored.message()
                .number(1, 0)
                .bytes(3, nested(Stored.message().bytes(1, volume), 2))
                .bytes(4, Stored.message().text(3, "").build())
                .bytes(7, nested(Stored.message().number(1, 1).text(3, "50%"), 2, 2))
                .build();
        return Stored.protobuf(
                "apps/v1", "StatefulSet", Stored.message().bytes(1, metadata).bytes(2, spec));
    }

    private static byte[] nested(Stored.Message inner, int... numbers) {
        byte[] bytes = inner.build();
        for (int number : numbers) {
            bytes = Stored.message().bytes(number, bytes).build();
        }
        return bytes;
    }

    private static byte[] definition() {
        return """
                {"apiVersion":"apiextensions.k8s.io/v1beta1","metadata":{"name":"b"},"spec":{"validation":{},"conversion":{"webhookClientConfig":{}},
                "additionalPrinterColumns":[{"JSONPath":".a"}],"versions":[{"name":"v1","served":true}]}}""".getBytes(UTF_8);
    }

    /** As Kubernetes writes it: names and text are byte strings. */
    private static byte[] cbor() {
        return HexFormat.of()
                .parseHex("d9d9f7a4" + "486d65746164617461a1446e616d654162" + "4166fa3dcccccd" + "416e20"
                        + "4172d642ff00");
    }

    private static Reading read(byte[] value) {
        Database database = new BoltFile().put(AT, value).opened();
        return new ObjectReader(KEYS, KeyPrefix.USUAL)
                .read(KeySpace.of(database, _ -> true).find(Key.of(AT)).orElseThrow(), Optional.empty());
    }

    private static String json(byte[] value) {
        return Json.compact(((StoredObject) read(value)).tree()).replace('"', '\'');
    }

    @Test
    void theSamplesAreSound() {
        assertThat(json(statefulSet()))
                .contains(
                        "'creationTimestamp':'2023-11-14T22:13:20Z'",
                        "'fieldsV1':{'f:spec':{}}",
                        "'replicas':0",
                        "'selector':null")
                .contains(
                        "{'name':'v','emptyDir':{'sizeLimit':'1Gi'}}",
                        "'maxUnavailable':'50%'",
                        "'status':{'phase':'Pending'}");
        assertThat(json(definition())).contains("'jsonPath':'.a'", "'webhook':{'clientConfig':{}}");
        assertThat(json(cbor()))
                .isEqualTo("{'metadata':{'name':'b','resourceVersion':'2'},'f':0.10000000149011612,'n':-1,'r':'/wA='}");
    }

    @Property(seed = "13", tries = 3000)
    void changedBytesNeverCrashIt(@ForAll @IntRange(max = 2) int sample, @ForAll long seed) {
        byte[] value = List.of(statefulSet(), definition(), cbor()).get(sample);
        var random = new Random(seed);
        for (int i = random.nextInt(3); i >= 0; i--) {
            value[random.nextInt(value.length)] = (byte) random.nextInt();
        }

        switch (read(value)) {
            case StoredObject object ->
                assertThat(Json.parse(Json.compact(Bookkeeping.without(object.tree()))
                                        .getBytes(UTF_8))
                                .isObject())
                        .isTrue();
            case Reading.Unreadable unreadable -> assertThat(unreadable.why()).matches("[ -~]+");
        }
    }

    @Test
    void aValueThatIsCutShortIsNeverTakenForWhole() {
        for (byte[] value : List.of(statefulSet(), definition(), cbor())) {
            // The envelope ends in two empty fields, which hold nothing of the object.
            IntStream.range(0, value.length - (value[0] == 'k' ? 4 : 0))
                    .forEach(length ->
                            assertThat(read(Arrays.copyOf(value, length))).isInstanceOf(Reading.Unreadable.class));
        }
        assertThat(read("{\"metadata\":{}}\"spec\":{}}".getBytes(UTF_8))).isInstanceOf(Reading.Unreadable.class);
    }

    @Property(seed = "13", tries = 200)
    void noFlippedBitOfAnAuthenticatedValuePasses(@ForAll long seed) {
        byte[] value = Stored.encrypted("aesgcm", "key1", AT, statefulSet(), seed);
        assertThat(read(value)).isInstanceOf(StoredObject.class);

        assertThat(read(Samples.flipped(value, new Random(seed).nextInt(value.length))))
                .isInstanceOf(Reading.Unreadable.class);
    }

    @Property(seed = "13", tries = 200)
    void noiseOpensUnderNoProvider(@ForAll byte[] noise) {
        for (String provider : List.of("aescbc", "aesgcm", "secretbox")) {
            byte[] mark = ("k8s:enc:" + provider + ":v1:key1:").getBytes(UTF_8);
            byte[] value = ByteBuffer.wrap(Arrays.copyOf(mark, mark.length + noise.length))
                    .put(mark.length, noise)
                    .array();
            for (byte[] key : List.of(Stored.KEY, new byte[5])) {
                assertThat(EncryptionConfig.of(Yaml.of(
                                        Path.of("keys"),
                                        Stored.config(provider, key).getBytes(UTF_8)))
                                .decrypt(new byte[0], value))
                        .isEmpty();
            }
        }
    }

    @Test
    void nestingAndSizeHaveTheirLimits() {
        assertThat(read(("{\"metadata\":{},\"a\":" + "[".repeat(100_000)).getBytes(UTF_8)))
                .isInstanceOf(Reading.Unreadable.class);
        assertThat(((Reading.Unreadable) read(new byte[ObjectReader.LARGEST + 1])).why())
                .contains("past the limit of 16.0 MiB");
    }
}
