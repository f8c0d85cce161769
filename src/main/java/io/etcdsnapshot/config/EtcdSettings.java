package io.etcdsnapshot.config;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.distribution.Distribution;
import io.etcdsnapshot.distribution.LocalEtcd;
import io.etcdsnapshot.distribution.PlainEtcd;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.etcd.EtcdAccess;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * How to reach etcd: what the operator gave, over what the distribution has set up.
 *
 * @param endpoints empty if none were given
 */
public record EtcdSettings(
        Distribution distribution,
        List<String> endpoints,
        EtcdAccess.Tls tls,
        Optional<EtcdAccess.Login> login,
        EtcdAccess.Timeouts timeouts) {
    /** Whether etcd is this node's own member, found without being told. */
    public boolean isDiscovered() {
        return endpoints.isEmpty() && !(distribution instanceof PlainEtcd);
    }

    /** Refuses to guess at an address on a machine where nothing is known to run etcd. */
    public void requireAddress() {
        if (distribution instanceof PlainEtcd plain
                && plain.assumed()
                && endpoints.isEmpty()
                && !prefersTls()
                && login.isEmpty()) {
            throw Failure.usage(
                    "found no k3s, RKE2 or kubeadm on this machine",
                    "name the server's --data-dir, or give etcd's --endpoints");
        }
    }

    /** As {@link Distribution#missingForEtcd}. Nothing is known to be missing for an etcd that the operator named. */
    public Optional<String> missing(Instant now) {
        return isDiscovered() ? distribution.missingForEtcd(now) : Optional.empty();
    }

    public Optional<LocalEtcd> discover(Reporter reporter) {
        return distribution.discoverEtcd(endpoints.isEmpty(), reporter);
    }

    /** Discovers afresh each time, since a starting server rewrites etcd's config. */
    public EtcdAccess access(Reporter reporter) {
        requireAddress();
        Optional<LocalEtcd> local = discover(reporter);
        List<Endpoint> ways = endpoints.isEmpty()
                ? local.map(LocalEtcd::endpoints)
                        .orElse(List.of(new Endpoint(prefersTls(), Endpoint.LOOPBACK, Endpoint.DEFAULT_PORT)))
                : endpoints.stream()
                        .map(url -> Endpoint.parse(url, prefersTls()).orElseThrow())
                        .toList();
        var withDiscovered = new EtcdAccess.Tls(
                tls.ca().or(() -> local.map(LocalEtcd::ca)),
                tls.identity().or(() -> local.map(LocalEtcd::identity)),
                tls.skipVerify());
        return new EtcdAccess(ways, isDiscovered(), withDiscovered, login, timeouts);
    }

    private boolean prefersTls() {
        return !(distribution instanceof PlainEtcd)
                || tls.identity().isPresent()
                || tls.ca().isPresent()
                || tls.skipVerify();
    }
}
