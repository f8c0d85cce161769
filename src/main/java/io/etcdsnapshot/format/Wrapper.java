package io.etcdsnapshot.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suffix;
import java.util.List;
import java.util.Optional;

/**
 * Something around a file that we do not unpack, or that its name does not tell of. That is no damage, and nobody should delete
 * a good snapshot for it.
 *
 * @param problem a clause that can follow "because"
 */
public record Wrapper(String problem, String advice) {
    /** How such a database begins. */
    public static final String SQLITE = "SQLite format 3\0";

    public static final Wrapper AROUND_SQLITE =
            new Wrapper("it holds a SQLite file", "unpack it first, with its -wal file beside it");

    private static final int LOOK = 512;

    private record Magic(int offset, String bytes, String kind, Optional<Suffix> suffix, String advice) {
        static Magic named(String bytes, String kind, Suffix suffix, String ending) {
            return new Magic(0, bytes, kind, Optional.of(suffix), "try it with " + ending + " at the end of its name");
        }

        static Magic packed(int offset, String bytes, String kind, String command) {
            return new Magic(offset, bytes, kind, Optional.empty(), "unpack it with `" + command + "` first");
        }
    }

    private static final String AGE_ENDINGS = ".zst.age, .zip.age or .age";
    private static final List<Magic> KNOWN = List.of(
            Magic.named("PK\3\4", "a zip", Suffix.ZIP, ".zip"),
            Magic.named("(\u00b5/\u00fd", "zstd data", Suffix.ZSTD, ".zst"),
            Magic.named("\u001f\u008b", "gzip data", Suffix.GZIP, ".gz"),
            Magic.named("age-encryption.org/", "an age file", Suffix.AGE, AGE_ENDINGS),
            Magic.named(AgeCodec.ARMOR, "an age file", Suffix.AGE, AGE_ENDINGS),
            new Magic(
                    0,
                    SQLITE,
                    "a SQLite file",
                    Optional.empty(),
                    "name its path on this machine, or make a snapshot of it with `etcd-snapshot download`"),
            Magic.packed(0, "\u00fd7zXZ", "xz data", "xz -d"),
            Magic.packed(0, "BZh", "bzip2 data", "bzip2 -d"),
            Magic.packed(0, "\4\"M\u0018", "lz4 data", "lz4 -d"),
            Magic.packed(0, "x\u009c", "zlib data", "pigz -dz"),
            Magic.packed(0, "7z\u00bc\u00af", "a 7z archive", "7z x"),
            Magic.packed(257, "ustar", "a tar archive", "tar -xf"),
            Magic.packed(0, "Salted__", "encrypted by OpenSSL", "openssl enc -d"),
            Magic.packed(0, "-----BEGIN PGP MESSAGE", "encrypted by GnuPG", "gpg -d"));

    /** Of a file that could not be read as its name says. Empty if it is only what it seems, and so is damaged. */
    public static Optional<Wrapper> around(SnapshotName name, long size, Format.Ranges stored) {
        if (name.toString().matches("(?s).*-(wal|shm)")) {
            return Optional.of(
                    new Wrapper("it is part of a SQLite database", "keep it beside that, and name only the database"));
        }
        String start = new String(stored.read(0, LOOK), ISO_8859_1);
        Optional<Suffix> outermost = name.suffixes().reversed().stream().findFirst();
        Optional<Magic> found = KNOWN.stream()
                .filter(magic -> start.startsWith(magic.bytes(), magic.offset()))
                .findFirst();
        if (found.isEmpty()) {
            // bbolt's own.
            return outermost
                    .filter(_ -> start.startsWith("\u00ed\u00da\f\u00ed", 16) && Checksum.isPlausibleSize(size))
                    .map(_ -> new Wrapper(
                            "it is a plain snapshot",
                            "take " + name.toString().substring(name.stem().length()) + " off its name"));
        } else if (name.stem().matches("(?s).*\\.(tar|tgz)") && !name.isEncrypted()) {
            return Optional.of(new Wrapper("it is a tar archive", "unpack it with `tar -xf` first"));
        } else if (found.get().suffix().equals(Optional.of(Suffix.ZIP))
                && ZipDirectory.hasSeveralEntries(size, stored)) {
            return Optional.of(
                    new Wrapper("it is a zip of several files, as RKE1 makes them", "unpack it with `unzip` first"));
        }
        return found.filter(magic -> magic.suffix().isEmpty() || !magic.suffix().equals(outermost))
                .map(magic -> new Wrapper("it is " + magic.kind(), magic.advice()));
    }

    public Failure failure() {
        return Failure.of("it was not read, because " + problem, advice, new NotUnpacked());
    }

    public static boolean caused(Failure failure) {
        return Causes.include(failure, NotUnpacked.class);
    }

    private static final class NotUnpacked extends Exception {}
}
