package io.etcdsnapshot.distribution;

import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.etcd.EtcdAccess;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The address and certificates of this node's etcd, as its distribution set them up.
 *
 * @param origin where the address was found
 */
public record LocalEtcd(List<Endpoint> endpoints, String origin, Path ca, EtcdAccess.Identity identity) {
    /** Takes the first of the identities whose certificate is there. */
    static LocalEtcd of(Setting listenUrls, Path ca, EtcdAccess.Identity... identities) {
        EtcdAccess.Identity present = Stream.of(identities)
                .filter(identity -> Files.exists(identity.certificate()))
                .findFirst()
                .orElse(identities[0]);
        return new LocalEtcd(Endpoint.ofListener(listenUrls.value()), listenUrls.origin(), ca, present);
    }

    static EtcdAccess.Identity identityAt(Path stem) {
        return new EtcdAccess.Identity(Path.of(stem + ".crt"), Path.of(stem + ".key"));
    }
}
