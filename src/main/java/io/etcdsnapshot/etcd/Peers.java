package io.etcdsnapshot.etcd;

import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.snapshot.Member;
import java.util.stream.Stream;

/** Asks etcd's members at their peer URLs, where they answer even while they have no leader. */
public final class Peers {
    public static boolean isListening(Member member) {
        return endpointsOf(member).anyMatch(Endpoint::isListening);
    }

    public static boolean isOnThisMachine(Member member) {
        return endpointsOf(member).anyMatch(peer -> Host.hasAddress(peer.host()).orElse(false));
    }

    private static Stream<Endpoint> endpointsOf(Member member) {
        return member.peerUrls().stream().flatMap(url -> Endpoint.parse(url, true).stream());
    }

    private Peers() {}
}
