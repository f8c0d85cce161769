package io.etcdsnapshot.inspect;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Key;
import java.util.List;

/** What the operator asked to see of a snapshot. */
public sealed interface Selection permits ObjectSelection, Selection.RawKeys {
    /** True of each key that is selected, and of as few others as can be told before the snapshot is open. */
    boolean mayHold(Key key);

    /** Whether it names each thing, and not a kind or a prefix. */
    boolean isByName();

    /** Keys as etcd has them, whatever is stored there. */
    record RawKeys(List<Key> keys, boolean prefix) implements Selection {
        @Override
        public boolean mayHold(Key key) {
            return prefix ? keys.stream().anyMatch(key::startsWith) : keys.contains(key);
        }

        @Override
        public boolean isByName() {
            return !prefix;
        }

        public List<Failure> missingIn(ClusterState state) {
            return keys.stream()
                    .filter(key -> isByName() && !state.keys().has(key))
                    .map(key -> Failure.of(
                            state.name() + " has no key " + key, "--prefix finds the keys that start with it"))
                    .toList();
        }
    }
}
