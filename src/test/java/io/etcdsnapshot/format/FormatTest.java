package io.etcdsnapshot.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.Random;
import java.util.zip.ZipFile;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormatTest {
    static byte[] zip(byte[] content, int step, long announced) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var zip = new ZipWriter(bytes, "entry", Instant.ofEpochSecond(Samples.LONG_AGO), announced)) {
            feed(zip, content, step);
            zip.finish();
        }
        return bytes.toByteArray();
    }

    private static void feed(OutputStream out, byte[] content, int step) throws IOException {
        for (int at = 0; at < content.length; at += step) {
            out.write(content, at, Math.min(step, content.length - at));
        }
    }

    @Property(seed = "1", tries = 100)
    void theChecksumHoldsHoweverTheBytesAreCutAndNotAfterAFlip(
            @ForAll @IntRange(min = 1, max = 5000) int step, @ForAll @IntRange(max = 4127) int flip)
            throws IOException {
        byte[] snapshot = Samples.snapshot(1);
        byte[] flipped = Samples.flipped(snapshot, flip);
        var good = new Checksum();
        var bad = new Checksum();
        for (int at = 0; at < snapshot.length; at += step) {
            good.update(snapshot, at, Math.min(step, snapshot.length - at));
            bad.update(flipped, at, Math.min(step, snapshot.length - at));
        }

        assertThat(good.verify()).isEqualTo(Samples.fingerprint(snapshot, snapshot));
        assertThatThrownBy(bad::verify).isInstanceOf(Damaged.class);
    }

    @Property(seed = "2", tries = 20)
    void theJdkReadsOurZipsOfAnySizeAndContent(
            @ForAll @IntRange(max = 6) int blocks,
            @ForAll @IntRange(min = -1, max = 1) int off,
            @ForAll boolean compressible,
            @ForAll boolean zip64)
            throws IOException {
        byte[] content = Arrays.copyOf(Samples.snapshot(blocks * 128 + 1), Math.max(0, (blocks << 19) + off));
        if (!compressible) {
            new Random(blocks).nextBytes(content);
        }
        byte[] zip = zip(content, 100_003, zip64 ? 5L << 30 : content.length);

        assertThat((long) zip.length).isLessThanOrEqualTo(ZipWriter.largestSizeFor(content.length));
        assertThat(ZipDirectory.read(zip, zip.length).size()).isEqualTo(content.length);
        try (var file = new ZipFile(
                Programs.write(Programs.SCRATCH.resolve("format.zip"), zip).toFile())) {
            assertThat(Arrays.equals(file.getInputStream(file.getEntry("entry")).readAllBytes(), content))
                    .isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource({"1,1", "2,2", "4,2", "8,6", "64,8"})
    void largerMachinesKeepRoomForEtcd(int cores, int threads) {
        assertThat(ParallelDeflater.threadsFor(cores)).isEqualTo(threads);
    }

    @Test
    void aStatedSizePastTheLimitIsRefusedBeforeAnythingIsDecoded() {
        assertThatThrownBy(() -> Format.of(SnapshotName.parse("a.zst"))
                        .read(
                                InputStream.nullInputStream(),
                                OptionalLong.of(200L << 30),
                                OutputStream.nullOutputStream(),
                                _ -> {}))
                .hasMessageContaining("limit of 64 GiB");
    }
}
