package io.etcdsnapshot.etcd;

import io.etcdsnapshot.http.HttpProbe;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.tls.Pem;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Asks etcd's members at their peer URLs, where they answer even while they have no leader. */
public final class Peers {
    public static boolean isListening(Member member) {
        return endpointsOf(member.peerUrls()).anyMatch(Endpoint::isListening);
    }

    /** The id of the cluster that it runs as a member of. Empty if it does not say. */
    public static Optional<Long> clusterOf(Member member, EtcdAccess.Tls tls) {
        return endpointsOf(member.peerUrls())
                .flatMap(peer -> HttpProbe.get(
                        peer + "/members",
                        tls.ca().map(Pem::certificates).orElse(List.of()),
                        tls.identity().map(EtcdAccess.Identity::read))
                        .stream())
                .flatMap(answer -> answer.header("X-Etcd-Cluster-ID").stream())
                .filter(id -> id.matches("\\p{XDigit}{1,16}"))
                .map(HexFormat::fromHexDigitsToLong)
                .findFirst();
    }

    public static boolean isOnThisMachine(Member member) {
        return endpointsOf(member.peerUrls())
                .anyMatch(peer -> Host.hasAddress(peer.host()).orElse(false));
    }

    public static Stream<Endpoint> endpointsOf(List<String> peerUrls) {
        return peerUrls.stream().flatMap(url -> Endpoint.parse(url, true).stream());
    }

    private Peers() {}
}
