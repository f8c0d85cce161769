package io.etcdsnapshot.restore;

import io.etcdsnapshot.read.PassedOver;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/** Something that does not stop a restore, but that the operator should read before agreeing to it. */
public sealed interface Remark {
    /** Clients may have seen revisions that the restored etcd has yet to reach. */
    record LowRevision(long revision, long highestKnown) implements Remark {}

    /** These are members now, or were in the snapshot, and will be none. */
    record LeftOut(List<String> members) implements Remark {}

    /** They joined later, or were added and never started. The snapshot does not tell which. */
    record Nameless(List<String> members) implements Remark {}

    record LocalPeerUrl(String url) implements Remark {}

    /** Perhaps the directory is the wrong one. */
    record NoData(Path dataDir) implements Remark {}

    /** Too little for the two log files that etcd makes as it starts. */
    record LittleRoom(Path directory, long free) implements Remark {}

    /** The old log is not where the new one will be. */
    record LogMoves(Path from, Path to) implements Remark {}

    /** The journal has later changes than the snapshot. */
    record JournalGoesFurther(Instant until) implements Remark {}

    /** This is the newest of those that were not chosen. */
    record NotTheNewest(PassedOver newer) implements Remark {}

    /** No store has a moment, and the other members need the very same bytes. */
    record MomentKept(Path file) implements Remark {}

    record NotBumped() implements Remark {}

    record NoOldOwner(Path dataDir) implements Remark {}

    /** The stored config is put in place, and may name the lost node's addresses. */
    record ConfigOfOldNode() implements Remark {}

    /** This node has a config of its own, or we may not write one. */
    record ConfigNotUsed(Path own) implements Remark {}

    record PkiOfOldNode(Path directory) implements Remark {}

    /** This node's certificate authority is not the snapshot's. */
    record OtherPki(Path directory) implements Remark {}

    /** The stored keys are of a distribution that this node is not taken for. */
    record KeysOfAnother(String distro) implements Remark {}

    /** The reset will go by the config file alone. */
    record NoServiceFlags() implements Remark {}

    /** The manifest is of another data directory, so its pods are left running. */
    record NotThePodsData(Path podsData) implements Remark {}
}
