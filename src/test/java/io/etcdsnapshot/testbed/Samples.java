package io.etcdsnapshot.testbed;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Made-up snapshots, for tests that never restore them. */
public final class Samples {
    /** The time in the names of old snapshots. */
    public static final long LONG_AGO = 1_700_000_000;

    /** A sound snapshot of one key, whose database has so many times 4,096 bytes. */
    public static byte[] snapshot(int blocks) {
        byte[] value = new byte[blocks * 4096 - 3 * BoltFile.PAGE - 100];
        var random = new Random(blocks);
        for (int i = 0; i < value.length; i++) {
            value[i] = (byte) ('a' + random.nextInt(8));
        }
        return new BoltFile().put("/key", value).snapshot();
    }

    public static byte[] withChecksum(byte[] database) {
        return ByteBuffer.allocate(database.length + 32)
                .put(database)
                .put(Digests.sha256().digest(database))
                .array();
    }

    public static Fingerprint fingerprint(byte[] snapshot, byte[] stored) {
        var crc = new CRC32C();
        crc.update(snapshot);
        return new Fingerprint(
                digest(Arrays.copyOf(snapshot, snapshot.length - 32)), digest(stored), OptionalLong.of(crc.getValue()));
    }

    private static Fingerprint.Digest digest(byte[] bytes) {
        return new Fingerprint.Digest(HexFormat.of().formatHex(Digests.sha256().digest(bytes)), bytes.length);
    }

    /** Zipped by the JDK, not by us. */
    public static byte[] zipped(byte[] content, String... entries) {
        return Programs.unchecked(() -> {
            var bytes = new ByteArrayOutputStream();
            try (var zip = new ZipOutputStream(bytes)) {
                for (String entry : entries) {
                    zip.putNextEntry(new ZipEntry(entry));
                    zip.write(content);
                }
            }
            return bytes.toByteArray();
        });
    }

    public static byte[] contentFor(String name) {
        return name.endsWith(".zip") ? zipped(snapshot(1), name.replace(".zip", "")) : snapshot(1);
    }

    public static byte[] flipped(byte[] bytes, int at) {
        byte[] copy = bytes.clone();
        copy[at] ^= 0x10;
        return copy;
    }

    /** So many names, a minute apart, oldest first. */
    public static List<String> names(String seriesAndNode, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> seriesAndNode + "-" + (LONG_AGO + 60L * i))
                .toList();
    }

    /** That of a good snapshot, stored as these bytes. */
    public static Summary summary(byte[] stored, Origin origin) {
        return summary(stored, origin, 1);
    }

    public static Summary summary(byte[] stored, Origin origin, long keys) {
        byte[] pages = Checksum.isPlausibleSize(stored.length)
                ? Arrays.copyOf(stored, stored.length - Checksum.LENGTH)
                : stored;
        return new Summary(
                origin,
                "",
                "3.5.16",
                Optional.of(new Summary.State(keys + 1, keys)),
                true,
                true,
                new Fingerprint(digest(pages), digest(stored)),
                List.of());
    }

    public static Summary suspect(Summary good, Suspicion why) {
        return new Summary(
                good.origin(),
                good.member(),
                good.etcdVersion(),
                good.state(),
                good.pagesChecked(),
                good.compared(),
                good.fingerprint(),
                List.of(why));
    }

    private Samples() {}

    /** As release 2 marked a copy. The cluster is a uid, "none" or empty. */
    public static Origin origin(String node, String cluster, String tokenHash) {
        return new Origin("etcd", node, cluster(cluster), tokenHash);
    }

    public static ClusterId cluster(String uid) {
        return ClusterId.of(uid, EtcdIdentity.UNKNOWN);
    }
}
