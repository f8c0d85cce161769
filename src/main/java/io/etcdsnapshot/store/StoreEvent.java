package io.etcdsnapshot.store;

import io.etcdsnapshot.base.Event;
import io.etcdsnapshot.base.Failure;

/** Trouble beside a copy, which leaves the copy itself good. */
public sealed interface StoreEvent extends Event {
    record MetadataNotStored(String location, Failure cause) implements StoreEvent {}

    record SummaryNotStored(String location, Failure cause) implements StoreEvent {}

    /** A suspect copy got no summary, so it was given a name that keeps it out of its series. */
    record SetApart(String location, Failure cause) implements StoreEvent {}

    /** A copy's metadata or summary is in cold storage, and the copy is taken to have none. */
    record SidecarArchived(String location) implements StoreEvent {}

    /** The store took the request to lock a copy, and will not say whether it did. */
    record LockUnconfirmed(String location, Failure cause) implements StoreEvent {}

    record LinkUnusable(Failure cause) implements StoreEvent {}

    record MetadataNotRemoved(String location, Failure cause) implements StoreEvent {}
}
