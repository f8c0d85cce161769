package io.etcdsnapshot.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.support.Digests;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class Zip64IT {
    @Test
    void aSnapshotPast4GiBIsZippedAndVerified() throws IOException {
        Path file = Programs.newDirectory().resolve("huge.zip");
        byte[] mebibyte = new byte[1 << 20];
        long size = 4097L * mebibyte.length + Checksum.LENGTH;
        MessageDigest digest = Digests.sha256();
        try (OutputStream out = Files.newOutputStream(file);
                var zip = new ZipWriter(out, "huge", Instant.now(), size)) {
            for (int i = 0; i < 4097; i++) {
                zip.write(mebibyte);
                digest.update(mebibyte);
            }
            zip.write(digest.digest());
            zip.finish();
        }
        assertThat(Programs.run("unzip", "-l", file).succeeded().out()).contains(size + " ");
        Tool.BARE.run("verify", "--distro=etcd", "--dir", file.getParent()).succeededCleanly();
    }
}
