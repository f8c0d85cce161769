package io.etcdsnapshot.database;

/**
 * How far a cluster has come, by a read that its leader has confirmed.
 *
 * @param id etcd's own, which a restore may or may not change
 * @param raftIndex read after the revision, and so no older than that
 */
public record ClusterStanding(long id, long revision, long raftIndex, long databaseSize) {}
