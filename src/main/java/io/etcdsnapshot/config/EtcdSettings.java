package io.etcdsnapshot.config;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.distribution.Distribution;
import io.etcdsnapshot.distribution.ExternalEtcd;
import io.etcdsnapshot.distribution.LocalEtcd;
import io.etcdsnapshot.distribution.PlainEtcd;
import io.etcdsnapshot.distribution.Rootless;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.etcd.EtcdAccess;
import io.etcdsnapshot.kine.SqliteFiles;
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
    public static final String NOTHING_FOUND = "found no k3s, RKE2 or kubeadm on this machine";

    /** Whether etcd is this node's own member, found without being told. */
    public boolean isDiscovered() {
        return endpoints.isEmpty()
                && !(distribution instanceof PlainEtcd)
                && external().isEmpty();
    }

    /** What this node has in place of an etcd, unless the operator has named one. */
    public Optional<SqliteFiles> sqlite() {
        return isDiscovered() ? distribution.sqlite() : Optional.empty();
    }

    /** The API server's etcd, unless the operator has spoken of another. */
    public Optional<ExternalEtcd> external() {
        boolean wanted = distribution instanceof PlainEtcd ? nothingIsGiven() : endpoints.isEmpty();
        return distribution.external().filter(_ -> wanted);
    }

    /** Refuses to guess at an address on a machine where nothing is known to run etcd. */
    public void requireAddress() {
        if (hasNoAddress()) {
            throw Failure.usage(NOTHING_FOUND, "name the server's --data-dir, or give etcd's --endpoints");
        }
    }

    public boolean hasNoAddress() {
        return distribution instanceof PlainEtcd plain && plain.assumed() && nothingIsGiven();
    }

    private boolean nothingIsGiven() {
        return endpoints.isEmpty() && !tls.isAskedFor() && login.isEmpty();
    }

    /** As {@link Distribution#missingForEtcd}. Nothing is known to be missing for an etcd that the operator named. */
    public Optional<String> missing(Instant now) {
        return isDiscovered() ? distribution.missingForEtcd(now) : Optional.empty();
    }

    /** This node's own member, if it has one. */
    public Optional<LocalEtcd> discover(Reporter reporter) {
        Optional<LocalEtcd> local = local();
        local.ifPresent(
                found -> reporter.debug("This node's etcd is at " + found.endpoints() + " (" + found.origin() + ")"));
        return local;
    }

    private Optional<LocalEtcd> local() {
        boolean allIsGiven =
                !endpoints.isEmpty() && tls.ca().isPresent() && tls.identity().isPresent();
        return allIsGiven ? Optional.empty() : distribution.discoverEtcd(isDiscovered());
    }

    /** Discovers afresh each time, since a starting server rewrites etcd's config. */
    public EtcdAccess access(Reporter reporter) {
        requireAddress();
        Optional<ExternalEtcd.Way> external = external().map(ExternalEtcd::read);
        if (external.isPresent()) {
            return new EtcdAccess(
                    external.get().endpoints(), false, tls.over(external.get().tls()), login, timeouts);
        }
        Optional<LocalEtcd> local = discover(reporter);
        List<Endpoint> ways = endpoints.isEmpty()
                ? local.map(LocalEtcd::endpoints)
                        .orElse(List.of(new Endpoint(tls.isAskedFor(), Endpoint.LOOPBACK, Endpoint.DEFAULT_PORT)))
                : endpoints.stream().map(this::parse).toList();
        if (isDiscovered()) {
            requireSameNetwork(ways);
        }
        return new EtcdAccess(
                ways, isDiscovered(), local.map(LocalEtcd::tls).map(tls::over).orElse(tls), login, timeouts);
    }

    /** The certificates that a connection would use. */
    public EtcdAccess.Tls tlsInForce() {
        requireAddress();
        return external()
                .map(found -> found.read().tls())
                .or(() -> local().map(LocalEtcd::tls))
                .map(tls::over)
                .orElse(tls);
    }

    /** A rootless server can be reached from outside after all, through a socket or a forwarded port. */
    private void requireSameNetwork(List<Endpoint> ways) {
        Optional<Rootless> server = distribution.rootless();
        if (server.isPresent() && ways.stream().noneMatch(Endpoint::isListening)) {
            throw server.get().outOfReach();
        }
    }

    /** A bare host on a distribution means TLS. {@code unix://} means it only beside TLS flags, as for etcdctl. */
    private Endpoint parse(String url) {
        boolean usuallyTls = !(distribution instanceof PlainEtcd) && !Endpoint.namesSocket(url);
        return Endpoint.ofClientUrl(url, usuallyTls || tls.isAskedFor()).orElseThrow();
    }
}
