package io.etcdsnapshot.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.testbed.AgeKey;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.text.Setting;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Our files against the real age and zstd, and theirs against our reader. */
class AgeAndZstdIT {
    private static final AgeKey KEY = AgeKey.generate();
    private static final AgeKey OTHER = AgeKey.generate();
    private static final SnapshotName NAME = SnapshotName.parse("a-n1-1700000000.zst");
    private static final Host HOST = Host.current();

    private static Recipients recipients(Object... items) {
        return Recipients.of(
                Stream.of(items)
                        .map(item -> new Setting(item.toString(), "a test"))
                        .toList(),
                HOST);
    }

    private static Identities identities(AgeKey... keys) {
        return Identities.read(Stream.of(keys).map(AgeKey::file).toList());
    }

    private static byte[] packed(byte[] snapshot) throws IOException {
        var stored = new ByteArrayOutputStream();
        recipients(KEY.recipient())
                .encrypt(
                        stored,
                        age -> Format.of(NAME)
                                .encode(age, snapshot.length, new ByteArrayInputStream(snapshot)::transferTo));
        return stored.toByteArray();
    }

    private static byte[] read(byte[] stored, Identities identities) throws IOException {
        var plain = new ByteArrayOutputStream();
        Format.of(NAME.with(Suffix.AGE), identities)
                .read(new ByteArrayInputStream(stored), OptionalLong.empty(), plain, _ -> {});
        return plain.toByteArray();
    }

    private static Path file(byte[] content) {
        return Programs.write(Programs.newDirectory().resolve("file"), content);
    }

    @Test
    void ageAndZstdOpenOurFileAndWeOpenTheirs() throws IOException {
        byte[] snapshot = Samples.snapshot(300);
        byte[] ours = packed(snapshot);
        Path theirs = Programs.newDirectory().resolve("theirs");
        Programs.run(
                        "sh",
                        "-c",
                        "zstd <\"$0\" | age -r \"$1\" -r \"$2\" >\"$3\"",
                        file(snapshot),
                        OTHER.recipient(),
                        KEY.recipient(),
                        theirs)
                .succeeded();

        assertThat(KEY.open(file(ours), "zstd -d")).hasBinaryContent(snapshot);
        assertThat((long) ours.length).isLessThan(snapshot.length / 2);
        assertThat(read(Files.readAllBytes(theirs), identities(KEY))).isEqualTo(snapshot);
    }

    /** With one recipient the header takes 184 bytes, so these end the content and the file around a chunk's end. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 65_351, 65_352, 65_353, 65_535, 65_536, 65_537, 131_072})
    void bothSidesAgreeAtTheEndsOfChunks(int size) throws IOException {
        byte[] content = new byte[size];
        new Random(size).nextBytes(content);
        var ours = new ByteArrayOutputStream();
        recipients(KEY.recipient()).encrypt(ours, new ByteArrayInputStream(content)::transferTo);
        Path theirs = Programs.newDirectory().resolve("theirs");
        Programs.run("age", "-r", KEY.recipient(), "-o", theirs, file(content)).succeeded();

        assertThat(KEY.open(file(ours.toByteArray()), "cat")).hasBinaryContent(content);
        assertThat((long) ours.size()).isLessThanOrEqualTo(Recipients.largestSize(size));
        assertThat(identities(KEY)
                        .decrypt(new ByteArrayInputStream(Files.readAllBytes(theirs)), InputStream::readAllBytes))
                .isEqualTo(content);
    }

    @Test
    void noFlipAndNoCutPasses() throws IOException {
        byte[] stored = packed(Samples.snapshot(100));
        Identities both = identities(OTHER, KEY);
        int firstChunkEnd = 184 + 65_552;
        int[] places = IntStream.concat(
                        IntStream.range(0, 200),
                        IntStream.of(
                                firstChunkEnd - 1,
                                firstChunkEnd,
                                firstChunkEnd + 1,
                                stored.length - 17,
                                stored.length - 1))
                .toArray();

        for (int at : places) {
            for (byte[] bad : List.of(Samples.flipped(stored, at), Arrays.copyOf(stored, at))) {
                // A flip in the recipient's own lines looks like a file for somebody else. Only the summary can tell.
                assertThatThrownBy(() -> read(bad, both))
                        .as("at %d", at)
                        .isInstanceOfAny(Damaged.class, at < 124 ? NoIdentity.class : Damaged.class);
            }
        }
        assertThatThrownBy(() -> read(Arrays.copyOf(stored, stored.length + 1), both))
                .isInstanceOf(Damaged.class);
    }

    @Test
    void aWrongOrMissingIdentityIsNotDamage() throws IOException {
        byte[] stored = packed(Samples.snapshot(1));

        for (Identities strangers : List.of(Identities.NONE, identities(OTHER), identities(OTHER, AgeKey.generate()))) {
            assertThatThrownBy(() -> read(stored, strangers)).isInstanceOf(NoIdentity.class);
        }
    }

    @Test
    void filesOfKeysAreReadAsPeopleSaveThem() throws IOException {
        Path list = file(("\ufeff# ops\r\n" + KEY.recipient() + " \r\n\r\n\t" + OTHER.recipient()).getBytes(UTF_8));
        Path identity = file(("\ufeff" + Programs.read(KEY.file()).replace("\n", "\r\n")).getBytes(UTF_8));

        assertThat(recipients(list))
                .isEqualTo(recipients(OTHER.recipient(), KEY.recipient()))
                .isEqualTo(recipients(KEY.recipient() + ", " + OTHER.recipient()));
        assertThat(Identities.read(List.of(identity))).isEqualTo(identities(KEY));
    }

    @Test
    void aBadKeyIsNamedByItsPlaceAndNeverRepeated() {
        String mistyped = KEY.recipient().substring(0, 30) + KEY.recipient().substring(31);

        assertThatThrownBy(() -> recipients(mistyped)).hasMessageContainingAll("mistyped", "a test");
        assertThatThrownBy(() -> recipients("ssh-ed25519 AAAA/bb me@host")).hasMessageContaining("SSH");
        assertThatThrownBy(() -> recipients(file("# nobody\n".getBytes(UTF_8)))).hasMessageContaining("holds no key");
        assertThatThrownBy(() -> recipients(KEY.file()))
                .hasMessageContainingAll("private key", "line 3")
                .hasMessageNotContaining(KEY.secret());
        assertThatThrownBy(() -> recipients(KEY.secret()))
                .hasMessageContaining("private key")
                .hasMessageNotContaining(KEY.secret());
        assertThatThrownBy(() -> Identities.read(List.of(Path.of(KEY.secret()))))
                .hasMessageNotContaining(KEY.secret());
        assertThatThrownBy(() -> Identities.read(List.of(file(KEY.recipient().getBytes(UTF_8)))))
                .hasMessageContaining("line 1 is a public key");
    }

    @Test
    void aRepeatThatLiesFarBackIsFoundAndPlainZstdOpensTheResult() throws IOException {
        byte[] twice = new byte[40 << 20];
        new Random(1).nextBytes(twice);
        System.arraycopy(twice, 0, twice, 20 << 20, 20 << 20);
        Path plain = Programs.write(Programs.newDirectory().resolve("plain"), twice);
        Path packed = plain.resolveSibling("packed.zst");

        try (OutputStream out = Files.newOutputStream(packed)) {
            var _ = Format.of(SnapshotName.parse("a.zst"))
                    .withLongMatching()
                    .encode(out, twice.length, into -> Files.copy(plain, into));
        }

        assertThat(Files.size(packed)).isLessThan(21 << 20);
        Programs.run("sh", "-c", "zstd -dc \"$0\" | cmp - \"$1\"", packed, plain)
                .succeeded();
    }
}
