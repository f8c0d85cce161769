package io.etcdsnapshot.recover.rule;

import java.time.Duration;
import java.util.Optional;

/**
 * What the operator has asked of a recovery.
 *
 * @param patience for a definition to be served, or a webhook to start
 * @param cluster the id, or its start, that the operator has said the snapshot is of
 */
public record Options(
        boolean dryRun,
        boolean overwrite,
        boolean acceptUnknownFields,
        boolean newVolumes,
        boolean withStatus,
        Duration patience,
        Optional<String> cluster) {
    public Options withDryRun(boolean on) {
        return new Options(on, overwrite, acceptUnknownFields, newVolumes, withStatus, patience, cluster);
    }
}
