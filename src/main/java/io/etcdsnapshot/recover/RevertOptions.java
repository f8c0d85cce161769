package io.etcdsnapshot.recover;

import io.etcdsnapshot.recover.rule.Options;
import java.util.Optional;

/**
 * What the operator has asked of a revert.
 *
 * @param overwrite whether a field in conflict takes its old value
 * @param manager the one field manager whose changes count
 * @param redo whether the window runs backwards, so that its changes are made again
 */
public record RevertOptions(
        boolean overwrite, boolean deleteCreated, boolean redo, Optional<String> manager, Options writing) {}
