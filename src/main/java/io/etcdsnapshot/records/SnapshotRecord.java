package io.etcdsnapshot.records;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotNames;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.s3.Bucket;
import io.etcdsnapshot.store.s3.S3Store;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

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

    private static final Pattern DNS_LABEL = Pattern.compile("[a-z0-9]([-a-z0-9]*[a-z0-9])?");
    private static final Pattern NOT_IN_KEY = Pattern.compile("[^-._a-zA-Z0-9]");
    private static final int LONGEST_STEM = 240;

    public static SnapshotRecord of(
            Copy snapshot, String node, Optional<Bucket> bucket, Map<String, String> metadata, String tokenHash) {
        return new SnapshotRecord(
                snapshot.name(),
                node,
                snapshot.location(),
                bucket,
                snapshot.size(),
                snapshot.created(),
                metadata,
                tokenHash,
                Optional.empty());
    }

    /** Describes a listed snapshot as a server on {@code node} would on finding it. Empty if it has just gone. */
    public static Optional<SnapshotRecord> discover(Store store, Copy snapshot, Node node) {
        if (!(store instanceof S3Store s3)) {
            return Optional.of(of(snapshot, node.name(), Optional.empty(), store.metadata(snapshot), ""));
        }
        return s3.origin(snapshot).map(found -> {
            // A server reads only the headers that bear its own program's name.
            Origin origin = !node.distro().isRancher()
                            || found.distro().equals(node.distro().id())
                    ? found
                    : Origin.UNKNOWN;
            return of(
                    snapshot,
                    origin.node().isEmpty() ? S3 : origin.node(),
                    Optional.of(s3.bucket()),
                    s3.metadata(snapshot),
                    origin.tokenHash());
        });
    }

    public static SnapshotRecord ofFailure(
            String file,
            String node,
            String location,
            Optional<Bucket> bucket,
            Map<String, String> metadata,
            Failure failure) {
        return new SnapshotRecord(
                file,
                node,
                location,
                bucket,
                0,
                SnapshotNames.timeOf(file).orElseGet(() -> Instant.now().truncatedTo(ChronoUnit.SECONDS)),
                metadata,
                "",
                Optional.of(failure.sentence()));
    }

    public Storage storage() {
        return bucket.isPresent() ? Storage.S3 : Storage.LOCAL;
    }

    /** The value of the storage label. */
    public String holder() {
        return bucket.isPresent() ? S3 : node;
    }

    /** The object's name. A server deletes a record that has any other. */
    public String name() {
        String stem = file.toLowerCase(Locale.ROOT);
        if (stem.length() > LONGEST_STEM || !Stream.of(stem.split("\\.", -1)).allMatch(DNS_LABEL.asMatchPredicate())) {
            stem = SnapshotNames.of(
                    "etcd-snapshot", node.replaceFirst("\\..*", ""), created, SnapshotNames.isCompressed(file));
        }
        return storage().id() + "-" + stem + "-" + Digests.shortSha256(node + location, 6);
    }

    /** Its key in the ConfigMap, which is also its name in the output of {@code list}. */
    public String key() {
        return storage().id() + "-" + NOT_IN_KEY.matcher(file).replaceAll("_");
    }

    SnapshotRecord withMetadata(Map<String, String> other) {
        return new SnapshotRecord(file, node, location, bucket, size, created, other, tokenHash, error);
    }
}
