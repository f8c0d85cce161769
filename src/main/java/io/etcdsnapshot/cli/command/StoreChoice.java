package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.cli.option.DeletedOption;
import io.etcdsnapshot.snapshot.StoreId;
import java.util.Set;

/**
 * Which stores a command is given.
 *
 * @param only empty for all
 * @param withHidden whether they show the copies that were deleted or overwritten
 */
public record StoreChoice(Set<StoreId> only, boolean withHidden) {
    public static final StoreChoice ALL = new StoreChoice(Set.of(), false);

    static StoreChoice only(Set<StoreId> ids) {
        return new StoreChoice(ids, false);
    }

    /** A command that reads narrows its own search, and may still ask the others what they know. */
    static StoreChoice toRead(DeletedOption deleted) {
        return new StoreChoice(Set.of(), deleted.isOn());
    }
}
