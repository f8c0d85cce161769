package io.etcdsnapshot.distribution;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.etcd.Peers;
import io.etcdsnapshot.os.Host;
import java.net.InetAddress;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The member that a bare machine is to be, in a lost node's place. It keeps that node's name, to which pods and volumes are tied.
 *
 * @param oldAddress the lost node's
 */
record Successor(String name, String peerUrl, String address, String oldAddress) {
    /**
     * Takes the member that was named, or else the one that this machine's address or name points to.
     */
    static Successor of(MemberTarget.LostCluster lost, Host host) {
        var members = new TreeMap<String, Endpoint>();
        lost.members().forEach((name, urls) -> members.put(name, peerOf(urls)));
        Optional<String> hostName = host.hostName().map(name -> name.toLowerCase(Locale.ROOT));
        String member = Stream.of(
                        lost.chosen(),
                        members.entrySet().stream()
                                .filter(each -> isHere(each.getValue().host()))
                                .map(Map.Entry::getKey)
                                .findFirst(),
                        hostName.filter(members::containsKey),
                        lost.savedBy().filter(members::containsKey),
                        members.keySet().stream().findFirst().filter(_ -> members.size() == 1))
                .flatMap(Optional::stream)
                .findFirst()
                .filter(members::containsKey)
                .orElseThrow(() -> Failure.usage(
                        "nothing tells which node this machine replaces: " + String.join(", ", members.keySet()),
                        "name it with --member"));
        Endpoint peer = requireNonNull(members.get(member));
        // A member with no name in the snapshot goes by its address.
        String name = member.contains(":") ? hostName.orElse(member) : member;
        String address = isHere(peer.host())
                ? peer.host()
                : host.defaultAddress()
                        .filter(_ -> !lost.listed())
                        .orElseThrow(() -> Failure.usage(
                                "this machine does not have the address " + peer.host() + " of " + name,
                                "give one that it has, as in --initial-cluster " + name + "=https://ADDRESS:"
                                        + peer.port()));
        String old = lost.stored().stream()
                .filter(stored ->
                        stored.name().equals(name) && !stored.peerUrls().isEmpty())
                .map(stored -> peerOf(stored.peerUrls()).host())
                .findFirst()
                .orElse(peer.host());
        return new Successor(name, new Endpoint(peer.tls(), address, peer.port()).toString(), address, old);
    }

    static boolean isHere(String address) {
        return Host.hasAddress(address).orElse(false);
    }

    static Endpoint peerOf(List<String> urls) {
        return Peers.endpointsOf(urls)
                .findFirst()
                .orElseThrow(() -> Failure.usage(
                        "a member has the peer URLs " + urls + ", which kubeadm would not give it",
                        "list the members with --initial-cluster"));
    }

    /** Whether kubeadm would accept one of the certificates with which a node serves. */
    boolean fits(X509Certificate certificate) {
        try {
            List<String> names =
                    requireNonNullElse(certificate.getSubjectAlternativeNames(), List.<List<?>>of()).stream()
                            .map(entry -> String.valueOf(entry.get(1)))
                            .toList();
            return names.contains(name)
                    && names.contains(InetAddress.ofLiteral(address).getHostAddress());
        } catch (CertificateParsingException e) {
            return false;
        }
    }
}
