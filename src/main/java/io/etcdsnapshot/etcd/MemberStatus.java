package io.etcdsnapshot.etcd;

/** What the member that we are connected to says of itself. */
public record MemberStatus(long id, String version, long revision, long databaseSize, boolean hasLeader) {}
