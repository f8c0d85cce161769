package io.etcdsnapshot.etcd;

import com.google.protobuf.UnknownFieldSet;
import io.etcd.jetcd.api.Event;
import io.etcd.jetcd.api.KeyValue;
import io.etcd.jetcd.api.WatchResponse;
import io.etcdsnapshot.database.Revision;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Makes whole revisions of a watch's messages, any of which may end in the middle of one. */
final class RevisionAssembly {
    /** Asks for messages of a bounded size. The generated classes are older than this field, and the one that answers it. */
    static final UnknownFieldSet IN_FRAGMENTS =
            UnknownFieldSet.newBuilder().mergeVarintField(8, 1).build();

    private static final int MORE_FRAGMENTS_FOLLOW = 7;

    /** About what a write takes in memory, besides its row. */
    private static final int OVERHEAD = 64;

    private final Function<Long, Long> askTtl;
    private final Map<Long, Long> ttls = new HashMap<>();
    private final List<Revision.Write> writes = new ArrayList<>();
    private long number;
    private long size;
    private long largest;

    RevisionAssembly(Function<Long, Long> askTtl) {
        this.askTtl = askTtl;
    }

    /** Returns those that this message completes. */
    List<Revision> add(WatchResponse response) {
        var whole = new ArrayList<Revision>();
        for (Event event : response.getEventsList()) {
            if (event.getKv().getModRevision() != number) {
                finish(whole);
                number = event.getKv().getModRevision();
            }
            writes.add(writeOf(event));
            size += writes.getLast().row().length + OVERHEAD;
            largest = Math.max(largest, size);
        }
        if (!response.getUnknownFields().hasField(MORE_FRAGMENTS_FOLLOW) && response.getEventsCount() > 0) {
            finish(whole);
        }
        return whole;
    }

    private void finish(List<Revision> whole) {
        if (!writes.isEmpty()) {
            whole.add(new Revision(number, List.copyOf(writes)));
            writes.clear();
            size = 0;
        }
    }

    /** The event of a deletion has a revision in it, which the stored row has not. With it, HashKV would differ. */
    private Revision.Write writeOf(Event event) {
        KeyValue pair = event.getKv();
        return event.getType() == Event.EventType.DELETE
                ? Revision.Write.deletion(pair.getKey().toByteArray())
                : new Revision.Write(
                        false,
                        pair.toByteArray(),
                        pair.getLease() == 0 ? 0 : ttls.computeIfAbsent(pair.getLease(), askTtl));
    }

    /** The size of the largest revision so far. */
    long largest() {
        return largest;
    }

    /** There is no end to their number, and an id can be granted again. */
    void forgetLeases() {
        ttls.clear();
    }
}
