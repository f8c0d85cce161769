package io.etcdsnapshot.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.Tool;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

/** Our zips against Info-ZIP's programs, and theirs against our reader. */
class ZipIT {
    private static byte[] read(byte[] stored, boolean compressed) throws IOException {
        var plain = new ByteArrayOutputStream();
        Format.of(SnapshotName.parse(compressed ? "a.zip" : "a"))
                .read(new ByteArrayInputStream(stored), OptionalLong.empty(), plain, _ -> {});
        return plain.toByteArray();
    }

    @Test
    void aFlipThatPassesIsOneThatARestoreDoesNotMind() throws IOException {
        byte[] snapshot = Samples.snapshot(1);
        byte[] zip = FormatTest.zip(snapshot, 4096, snapshot.length);
        int passed = 0;
        for (int at = 0; at < zip.length; at++) {
            byte[] flipped = Samples.flipped(zip, at);
            try {
                read(flipped, true);
            } catch (Damaged e) {
                continue;
            }
            passed++;
            Path file = Programs.write(Programs.SCRATCH.resolve("flipped.zip"), flipped);
            assertThat(Programs.run("sh", "-c", "unzip -p " + file + " | wc -c")
                            .out()
                            .strip())
                    .as("byte %d", at)
                    .isEqualTo("4128");
        }
        assertThat(passed)
                .as("times, modes, version numbers, and other ways to say the same run of zeros")
                .isLessThan(100);
    }

    @Test
    void otherWritersZipsAreReadButOnlyWithOneEntry() throws IOException {
        byte[] snapshot = Samples.snapshot(5);
        Path plain = Programs.write(Programs.newDirectory().resolve("plain"), snapshot);
        for (String option : List.of("-0", "-9", "-fz")) {
            Programs.run("zip", "-j", option, plain + option + ".zip", plain).succeeded();
            assertThat(read(Files.readAllBytes(Path.of(plain + option + ".zip")), true))
                    .isEqualTo(snapshot);
        }
        assertThatThrownBy(() -> read(Samples.zipped(snapshot, "a", "b"), true)).hasMessageContaining("2 entries");
        assertThatThrownBy(() -> read(snapshot, true)).isInstanceOf(Damaged.class);
        assertThatThrownBy(() -> read(new byte[0], false)).isInstanceOf(Damaged.class);
    }

    @Test
    void aSnapshotPast4GiBIsZippedAndVerified() throws IOException {
        Path file = Programs.newDirectory().resolve("huge.zip");
        byte[] mebibyte = new byte[1 << 20];
        long size = 4097L * mebibyte.length + Checksum.LENGTH;
        try (OutputStream out = Files.newOutputStream(file);
                var zip = new ZipWriter(out, "huge", Instant.now(), size)) {
            for (int i = 0; i < 4097; i++) {
                zip.write(mebibyte);
            }
            // head -c 4097M /dev/zero | sha256sum
            zip.write(HexFormat.of().parseHex("829816e339ff597ec3ada4c30fc840d3f2298444169d242952a54bcf3fcd7747"));
            zip.finish();
        }
        assertThat(Programs.run("unzip", "-l", file).succeeded().out()).contains(size + " ");
        // It is only zeros, and a scratch file of that size would be too much to ask of a test machine.
        Tool.BARE.run("verify", file, "--min-free-space=1000Ti").succeeded().said("no room for a scratch file");
    }
}
