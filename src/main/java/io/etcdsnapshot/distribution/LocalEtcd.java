package io.etcdsnapshot.distribution;

import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.etcd.EtcdAccess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The address and certificates of this node's etcd, as its distribution set them up.
 *
 * @param origin where the address was found
 */
public record LocalEtcd(List<Endpoint> endpoints, String origin, Path ca, EtcdAccess.Identity identity) {
    private static final List<Endpoint> USUAL = List.of(
            new Endpoint(true, Endpoint.LOOPBACK, Endpoint.DEFAULT_PORT),
            new Endpoint(true, "::1", Endpoint.DEFAULT_PORT));

    /** Takes the usual addresses if none was found, and the first of the identities whose certificate is there. */
    static LocalEtcd of(List<Endpoint> found, String origin, Path ca, List<EtcdAccess.Identity> identities) {
        EtcdAccess.Identity present = identities.stream()
                .filter(identity -> Files.exists(identity.certificate()))
                .findFirst()
                .orElse(identities.getFirst());
        return new LocalEtcd(found.isEmpty() ? USUAL : found, origin, ca, present);
    }

    public EtcdAccess.Tls tls() {
        return new EtcdAccess.Tls(Optional.of(ca), Optional.of(identity), false);
    }

    static EtcdAccess.Identity identityAt(Path stem) {
        return new EtcdAccess.Identity(Path.of(stem + ".crt"), Path.of(stem + ".key"));
    }
}
