package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.base.Event;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import java.nio.file.Path;
import java.util.List;

/** What a running journal tells of itself. A subject can start a sentence, as "Following etcd" can. */
public sealed interface JournalEvent extends Event {
    record Started(Path directory, List<StoreId> stores) implements JournalEvent {}

    record Following(Endpoint etcd, long revision) implements JournalEvent {}

    record BaseTaken(Copy copy, long revision) implements JournalEvent {}

    /** The reason is a clause. */
    record Gap(String why) implements JournalEvent {}

    /** It is told once, unless its cause changes. */
    record Trouble(String subject, Failure cause) implements JournalEvent {}

    record TroubleOver(String subject) implements JournalEvent {}

    record KeysLeftOut(StoreId store, Failure cause) implements JournalEvent {}

    record Spoiled(String location) implements JournalEvent {}

    record Expired(String location) implements JournalEvent {}

    /** The journal is stopping, and the store lacks its last segments. */
    record Unsent(StoreId store) implements JournalEvent {}
}
