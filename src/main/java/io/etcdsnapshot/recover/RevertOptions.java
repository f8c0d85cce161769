package io.etcdsnapshot.recover;

import io.etcdsnapshot.recover.rule.Options;
import io.etcdsnapshot.recover.window.ObjectList;
import java.util.Optional;

/**
 * What the operator has asked of a revert.
 *
 * @param overwrite whether a field in conflict takes its old value
 * @param manager the one field manager whose changes count
 * @param only the objects that an earlier revert has written, if this one is to take that back
 */
public record RevertOptions(
        boolean overwrite,
        boolean deleteCreated,

        Optional<String> manager,
        Optional<ObjectList> only,
        Options writing) {}
