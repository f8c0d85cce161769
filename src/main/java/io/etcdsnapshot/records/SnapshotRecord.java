package io.etcdsnapshot.records;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.store.s3.Bucket;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * The content of an ETCDSnapshotFile object.
 *
 * @param node who holds a local file, or who uploaded an object
 * @param location empty if the snapshot failed before it had one
 * @param bucket present for S3
 * @param error present in a failure record
 */
public record SnapshotRecord(
        String file,
        String node,
        String location,
        Optional<Bucket> bucket,
        long size,
        Instant created,
        Map<String, String> metadata,
        String tokenHash,
        Optional<String> error) {
    /** The storage label of every S3 record, and the node of one whose uploader is unknown. */
    public static final String S3 = "s3";

    private static final int LONGEST_STEM = 240;

    static SnapshotRecord of(
            Copy copy, String node, Optional<Bucket> bucket, Map<String, String> metadata, String tokenHash) {
        return new SnapshotRecord(
                copy.name().toString(),
                node,
                copy.location(),
                bucket,
                copy.size(),
                copy.created(),
                metadata,
                tokenHash,
                Optional.empty());
    }

    static SnapshotRecord of(RecentChanges.Saved saved, String node, Optional<Bucket> bucket) {
        return of(
                saved.copy(),
                node,
                bucket,
                saved.marks().metadata(),
                saved.marks().origin().tokenHash());
    }

    static SnapshotRecord ofFailure(
            RecentChanges.NotSaved failure, String node, String location, Optional<Bucket> bucket) {
        return new SnapshotRecord(
                failure.name().toString(),
                node,
                location,
                bucket,
                0,
                failure.time().truncatedTo(ChronoUnit.SECONDS),
                failure.metadata(),
                "",
                Optional.of(failure.cause().sentence()));
    }

    public StoreId store() {
        return bucket.isPresent() ? StoreId.S3 : StoreId.LOCAL;
    }

    /** The value of the storage label. */
    public String holder() {
        return bucket.isPresent() ? S3 : node;
    }

    /** The object's name. A server deletes a record that has any other. */
    public String name() {
        String stem = file.toLowerCase(Locale.ROOT);
        if (stem.length() > LONGEST_STEM || !isDnsName(stem)) {
            stem = SnapshotName.of(
                            "etcd-snapshot",
                            node.replaceFirst("\\..*", ""),
                            created,
                            file.endsWith(Suffix.ZIP.text()) ? List.of(Suffix.ZIP) : List.of())
                    .toString();
        }
        return store() + "-" + stem + "-" + Digests.shortSha256(node + location, 6);
    }

    /** Its key in the ConfigMap, which is also its name in the output of {@code list}. */
    public String key() {
        var key = new StringBuilder().append(store()).append('-');
        for (int i = 0; i < file.length(); i = file.offsetByCodePoints(i, 1)) {
            char c = file.charAt(i);
            key.append(c == '-' || c == '.' || (c < 128 && Character.isLetterOrDigit(c)) ? c : '_');
        }
        return key.toString();
    }

    /** A pattern would say this in one line, but takes much of a save's time beside thousands of records. */
    private static boolean isDnsName(String text) {
        char previous = '.';
        for (int i = 0; i <= text.length(); i++) {
            char c = i < text.length() ? text.charAt(i) : '.';
            boolean fits = switch (c) {
                case '.' -> previous != '.' && previous != '-';
                case '-' -> previous != '.';
                default -> (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
            };
            if (!fits) {
                return false;
            }
            previous = c;
        }
        return true;
    }

    SnapshotRecord withMetadata(Map<String, String> other) {
        return new SnapshotRecord(file, node, location, bucket, size, created, other, tokenHash, error);
    }
}
