package io.etcdsnapshot.snapshot;

import java.time.Instant;
import java.util.Locale;

/**
 * What a {@code verify} or a {@code drill} found of one cluster's copies in one store.
 *
 * @param cluster as {@link ClusterId#label}, or empty if the check did not get as far as telling
 * @param etcd the id of the one whose snapshot a drill took, which tells a cluster from its clones; otherwise empty
 * @param node the machine that made the check
 * @param detail one sentence for whoever audits it, which quotes nothing from a snapshot, since it is never encrypted
 */
public record CheckResult(
        Instant time, Kind kind, Outcome outcome, String cluster, String etcd, String node, String detail) {
    public enum Kind {
        VERIFY,
        DRILL;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** The best first. */
    public enum Outcome {
        PASSED,
        /** Nothing failed, but some copies stayed encrypted or archived, or no etcd was started. */
        PARTIAL,
        /** The copies that were chosen have passed, which says nothing of the others. */
        SPOT,
        FAILED;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
