package io.etcdsnapshot.etcd;

import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.tls.ClientIdentity;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * How to reach etcd.
 *
 * @param endpoints tried in turn
 * @param discovered whether they are all ways to this node's own member, found without being told
 */
public record EtcdAccess(
        List<Endpoint> endpoints, boolean discovered, Tls tls, Optional<Login> login, Timeouts timeouts) {
    public record Tls(Optional<Path> ca, Optional<Identity> identity, boolean skipVerify) {
        public boolean isAskedFor() {
            return ca.isPresent() || identity.isPresent() || skipVerify;
        }

        /** These settings, with {@code found} in place of those that are absent. */
        public Tls over(Tls found) {
            return new Tls(ca.or(found::ca), identity.or(found::identity), skipVerify);
        }
    }

    public record Identity(Path certificate, Path key) {
        ClientIdentity read() {
            return new ClientIdentity(certificate, key);
        }
    }

    public record Login(String user, Secret password) {}

    /** There is no limit on a whole snapshot: a slow stream that still moves is left to finish. */
    public record Timeouts(Duration dial, Duration command, Duration idle) {}
}
