package io.etcdsnapshot.read;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.ClusterChoice;
import io.etcdsnapshot.snapshot.StoreId;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/**
 * What narrows the choice of a snapshot.
 *
 * @param cluster an id, or the start of one
 * @param at what {@code latest} is to mean
 */
public record SnapshotFilter(
        Catalog.Filter filter, Optional<String> cluster, Optional<Point> at, ClusterChoice.Purpose purpose) {

    public static final SnapshotFilter ANY =
            new SnapshotFilter(Catalog.Filter.NONE, Optional.empty(), Optional.empty());

    public SnapshotFilter(Catalog.Filter filter, Optional<String> cluster, Optional<Point> at) {
        this(filter, cluster, at, ClusterChoice.Purpose.READ);
    }

    public SnapshotFilter forRestore() {
        return new SnapshotFilter(filter, cluster, at, ClusterChoice.Purpose.RESTORE);
    }

    public Optional<Instant> time() {
        return at.flatMap(point -> point instanceof Point.Time(var time, var _) ? Optional.of(time) : Optional.empty());
    }

    public SnapshotFilter at(Optional<Point> point) {
        return new SnapshotFilter(filter, cluster, point, purpose);
    }

    /** For a command none of whose operands is {@code latest}. */
    public void requireNoPoint() {
        if (at.isPresent()) {
            String flag = time().isPresent() ? "--at" : "--at-revision";
            throw Failure.usage(
                    flag + " applies only to latest", "name the snapshot as latest, or leave " + flag + " out");
        }
    }

    public SnapshotFilter in(StoreId store) {
        return new SnapshotFilter(new Catalog.Filter(filter.series(), Set.of(store)), cluster, at, purpose);
    }
}
