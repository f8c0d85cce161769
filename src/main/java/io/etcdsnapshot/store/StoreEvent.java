package io.etcdsnapshot.store;

import io.etcdsnapshot.base.Event;
import io.etcdsnapshot.base.Failure;

/** Trouble beside a copy, which leaves the copy itself good. */
public sealed interface StoreEvent extends Event {
    record MetadataNotStored(String location, Failure cause) implements StoreEvent {}

    record MetadataNotRemoved(String location, Failure cause) implements StoreEvent {}
}
