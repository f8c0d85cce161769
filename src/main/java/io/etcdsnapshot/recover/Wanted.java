package io.etcdsnapshot.recover;

import io.etcdsnapshot.inspect.ObjectSelection;
import java.util.List;
import java.util.Optional;

/**
 * The objects that the operator has asked for.
 *
 * @param toNamespace where copies of them are to go, in place of the objects themselves
 */
public record Wanted(ObjectSelection selection, List<ObjectSelection> excluded, Optional<String> toNamespace) {}
