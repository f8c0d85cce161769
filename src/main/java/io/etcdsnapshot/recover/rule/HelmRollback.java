package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;

/** What a {@code helm rollback} to a snapshot's deployed revision would come to today. */
sealed interface HelmRollback {
    /** Helm is back where it was. */
    record Needless() implements HelmRollback {}

    /** Helm no longer has that revision. */
    record Impossible() implements HelmRollback {}

    /** From the revision of now to that of then, which is in this record. */
    record Possible(Subject record, HelmRevision then, HelmRevision now) implements HelmRollback {}

    /**
     * Either record may be absent.
     *
     * @param deployed the snapshot's
     * @param last the release's newest in the cluster
     */
    static HelmRollback of(Optional<Subject> deployed, Optional<JsonNode> last, Scene scene) {
        Optional<HelmRevision> then = deployed.flatMap(scene.past()::objectOf).flatMap(HelmRevision::in);
        Optional<HelmRevision> now = last.flatMap(HelmRevision::in);
        if (then.isEmpty() || now.isEmpty()) {
            return new Impossible();
        } else if (then.equals(now) && HelmRelease.statusOf(last.orElseThrow()).equals("deployed")) {
            return new Needless();
        }
        // After a reinstall, the same number is another revision.
        return deployed.flatMap(scene::live).flatMap(HelmRevision::in).equals(then)
                ? new Possible(deployed.orElseThrow(), then.get(), now.get())
                : new Impossible();
    }
}
