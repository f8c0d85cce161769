package io.etcdsnapshot.restore;

import io.etcdsnapshot.database.EtcdVersion;
import io.etcdsnapshot.snapshot.Member;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What is known of this node's member as it is now.
 *
 * @param revision empty if it cannot be found out
 * @param version of the running etcd, or else of the data that it left
 */
public record MemberState(
        OptionalLong revision, Optional<EtcdVersion> version, boolean running, List<Member> members) {}
