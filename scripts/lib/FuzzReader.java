import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.database.MemberFile;
import io.etcdsnapshot.database.bolt.Source;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Jazzer's target. An input is a database without its SHA-256. Memory never fails to read, so any exception is a fault. */
public final class FuzzReader {
    private static final int META_START = 16;
    private static final int META_CHECKSUM = 72;

    /** Jazzer rewrites each class as it is loaded, which must not count against an input's time. */
    public static void fuzzerInitialize() throws IOException {
        fuzzerTestOneInput(Files.readAllBytes(Path.of("corpus/seed-json")));
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        byte[] file = withSoundMetaChecksums(input);
        var snapshot = new Database(source(file), file.length, true);
        PageReport pages = snapshot.examine(Database.Depth.PAGES);
        PageReport hashes = snapshot.examine(Database.Depth.HASHES);
        require(pages.getClass() == hashes.getClass() && pages.contents().equals(hashes.contents()), pages, hashes);

        PageReport unsealed = new Database(source(file), file.length, false).examine(Database.Depth.PAGES);
        Optional<MemberFile> member = MemberFile.recognise(source(file), file.length);
        if (member.isPresent() && unsealed instanceof PageReport.Sound) {
            var out = new ByteArrayOutputStream();
            member.get().seal(new ByteArrayInputStream(file), out);
            PageReport sealed = Database.inSnapshot(source(out.toByteArray()), out.size()).examine(Database.Depth.PAGES);
            require(sealed.equals(unsealed), unsealed, sealed);
        }
    }

    /**
     * No mutation would hit a meta page's checksum by chance, so no field of that page could change. The byte before the
     * fields, which nothing reads, lets the fuzzer ask for a checksum to be left wrong.
     */
    private static byte[] withSoundMetaChecksums(byte[] input) {
        ByteBuffer file = ByteBuffer.wrap(input.clone()).order(ByteOrder.LITTLE_ENDIAN);
        // The second meta page lies one page in, and a page may have any size that is a power of two.
        for (int page = 0; page + META_CHECKSUM + Long.BYTES <= input.length; page = Math.max(512, 2 * page)) {
            if (file.getInt(page + META_START) == 0xED0CDAED && input[page + META_START - 1] == 0) {
                long fnv1a = 0xcbf29ce484222325L;
                for (int at = page + META_START; at < page + META_CHECKSUM; at++) {
                    fnv1a = (fnv1a ^ Byte.toUnsignedInt(input[at])) * 0x100000001b3L;
                }
                file.putLong(page + META_CHECKSUM, fnv1a);
            }
        }
        return file.array();
    }

    private static Source source(byte[] file) {
        return (into, position) -> {
            int count = (int) Math.min(into.remaining(), file.length - position);
            into.put(file, Math.toIntExact(position), count);
            return count;
        };
    }

    private static void require(boolean agree, PageReport one, PageReport other) {
        if (!agree) {
            throw new AssertionError("two readings of one database differ: " + one + " and " + other);
        }
    }
}
