package io.etcdsnapshot.database;

/** A place in etcd's raft log. Of several members, the one whose log ends last in this order has every write that was committed. */
public record RaftPosition(long term, long index) implements Comparable<RaftPosition> {
    @Override
    public int compareTo(RaftPosition other) {
        return term != other.term ? Long.compare(term, other.term) : Long.compare(index, other.index);
    }
}
