package io.etcdsnapshot.distribution;

import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A node as something to restore onto: where its data lies, what runs it, and which keys it has. It only looks. */
public sealed interface RestoreTarget permits ServerTarget, MemberTarget {
    /**
     * What the operator has said.
     *
     * @param noService whether stopping and starting are left to the operator
     */
    record Options(Optional<Path> walDir, Optional<String> service, boolean noService) {
        /** For whoever will change nothing. */
        public static final Options LOOKING = new Options(Optional.empty(), Optional.empty(), true);
    }

    /** Where the restored cluster's API server would take the keys of its Secrets from. */
    sealed interface SecretKeys {
        record InFile(Path file) implements SecretKeys {}

        record InSnapshot() implements SecretKeys {}

        /** The place completes "they cannot be read with". */
        record None(String where) implements SecretKeys {}

        /** There is no API server here to tell. */
        record Unknown() implements SecretKeys {}
    }

    /** Empty if nothing says where etcd's data is. */
    Optional<EtcdDataDir> site();

    Supervisor supervisor();

    /** Refuses a layout or a setting under which a restore would not replace all of the data, and only that. */
    void requireReplaceable();

    /** The room that a restore takes at its fullest, for a snapshot of this size. */
    default long roomFor(long size) {
        return size;
    }

    /**
     * Which etcd will run here.
     *
     * @param running the version of the one that does now
     * @param program an etcd that the operator has named
     */
    default Optional<Setting> etcdVersion(Optional<Setting> running, Optional<Path> program) {
        return running;
    }

    /** The node as it will be, once its gaps are filled from the keys that were stored with a snapshot. */
    RestoreTarget with(KeyBundle stored);

    KeyPlacement keys();

    /** Whether it starts only on a snapshot whose bootstrap data its token opens. */
    default boolean needsToken() {
        return false;
    }

    /** All that would have to open that data, beginning with the one that the restore goes by. */
    default List<Setting> tokens(Optional<Setting> given) {
        return given.stream().toList();
    }

    /** The one with which it lets agents join, if that is not the server's. */
    default Optional<Setting> agentToken() {
        return Optional.empty();
    }

    SecretKeys secretKeys();
}
