package io.etcdsnapshot.records;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;

/** One change to the cluster's records. */
public sealed interface Step {
    /** The name of the record. */
    String name();

    /** The records as they will be after these steps. One that is removed is left out, finalizer or not. */
    static List<StoredRecord> applied(List<Step> steps, List<StoredRecord> records, Instant now) {
        var after = new LinkedHashMap<String, StoredRecord>();
        records.forEach(record -> after.put(record.name(), record));
        for (Step step : steps) {
            switch (step) {
                case Create(var wanted) ->
                    after.put(
                            step.name(),
                            new StoredRecord(
                                    step.name(), "", wanted.holder(), wanted, now, Optional.empty(), List.of()));
                case Correct(var record, var wanted) -> after.put(step.name(), record.correctedTo(wanted));
                case Release(var record)
                when record.finalizers().size() > 1 -> after.put(step.name(), record.released());
                case Remove _, Release _ -> after.remove(step.name());
            }
        }
        return List.copyOf(after.values());
    }

    record Create(SnapshotRecord wanted) implements Step {
        @Override
        public String name() {
            return wanted.name();
        }
    }

    record Correct(StoredRecord record, SnapshotRecord wanted) implements Step {
        @Override
        public String name() {
            return record.name();
        }
    }

    record Remove(StoredRecord record, Reason reason) implements Step {
        @Override
        public String name() {
            return record.name();
        }
    }

    /** Takes the server's finalizer off a record that is stuck in deletion. */
    record Release(StoredRecord record) implements Step {
        @Override
        public String name() {
            return record.name();
        }
    }

    enum Reason {
        FILE_GONE,
        NODE_LEFT,
        FAILURE_EXPIRED,
        MISNAMED
    }
}
