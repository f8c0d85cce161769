package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.KubeadmManifest;
import io.etcdsnapshot.distribution.LocalEtcd;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.etcd.EtcdAccess;
import io.etcdsnapshot.text.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** How to reach etcd: what discovery finds, under what the etcdctl flags say. */
public final class EtcdOptions {
    private final Options options;
    private final Node node;
    private final Optional<EtcdAccess.Identity> identity;
    private final Optional<List<Endpoint>> endpoints;
    private final Optional<EtcdAccess.Login> login;
    private final EtcdAccess.Timeouts timeouts;
    private final boolean skipVerify;

    /** Checks the flags at once. Discovery waits for {@link #access}. */
    public EtcdOptions(Options options, Node node) {
        this.options = options;
        this.node = node;
        Optional<Path> certificate = options.path(Flag.CERT);
        Optional<Path> key = options.path(Flag.KEY);
        if (certificate.isPresent() != key.isPresent()) {
            throw Failure.usage("--cert and --key go together", "give both");
        }
        this.identity = certificate.map(file -> new EtcdAccess.Identity(file, key.orElseThrow()));
        this.skipVerify = options.isOn(Flag.INSECURE_SKIP_TLS_VERIFY);
        this.endpoints = options.parsed(
                Flag.ENDPOINTS, this::endpoints, "URLs such as https://127.0.0.1:2379, separated by commas");
        this.login = options.value(Flag.USER).map(this::login);
        this.timeouts = new EtcdAccess.Timeouts(
                limit(Flag.DIAL_TIMEOUT), limit(Flag.COMMAND_TIMEOUT), limit(Flag.IDLE_TIMEOUT));
    }

    private Optional<List<Endpoint>> endpoints(String list) {
        List<String> urls = Text.commaSeparated(list);
        List<Endpoint> parsed = urls.stream()
                .flatMap(url -> Endpoint.parse(url, prefersTls()).stream())
                .toList();
        return Optional.of(parsed).filter(_ -> !urls.isEmpty() && parsed.size() == urls.size());
    }

    private boolean prefersTls() {
        return node.distro() != Distro.ETCD
                || identity.isPresent()
                || skipVerify
                || options.value(Flag.CACERT).isPresent();
    }

    private EtcdAccess.Login login(String user) {
        String[] parts = user.split(":", 2);
        return options.value(Flag.PASSWORD)
                .map(password -> new EtcdAccess.Login(user, new Secret(password)))
                .or(() -> Optional.of(parts)
                        .filter(_ -> parts.length == 2)
                        .map(_ -> new EtcdAccess.Login(parts[0], new Secret(parts[1]))))
                .orElseThrow(() ->
                        Failure.usage("--user needs a password", "give NAME:PASSWORD, --password or ETCDCTL_PASSWORD"));
    }

    private Duration limit(Flag flag) {
        Duration limit = options.duration(flag);
        if (limit.isZero()) {
            throw Failure.usage(flag.spelling() + " must be more than 0");
        }
        return limit;
    }

    public boolean isDiscovered() {
        return endpoints.isEmpty() && node.distro() != Distro.ETCD;
    }

    /** Refuses to guess at an address on a machine where nothing is known to run etcd. */
    public void requireAddress() {
        if (endpoints.isEmpty() && !options.isDistroKnown() && !prefersTls() && login.isEmpty()) {
            throw Failure.usage(
                    "found no k3s, RKE2 or kubeadm on this machine",
                    "name the server's --data-dir, or give etcd's --endpoints");
        }
    }

    public Optional<LocalEtcd> discover() {
        if (node.distro() != Distro.KUBEADM) {
            return node.server().map(LocalEtcd::of);
        }
        Optional<LocalEtcd> local =
                KubeadmManifest.read(options.kubeadmManifest()).map(LocalEtcd::of);
        if (local.isEmpty() && endpoints.isEmpty()) {
            throw Failure.of(
                    "there is no " + options.kubeadmManifest() + ", so kubeadm runs no etcd on this node",
                    "use a control-plane node, or give --endpoints");
        }
        return local;
    }

    public EtcdAccess access() {
        requireAddress();
        Optional<LocalEtcd> local = discover();
        return new EtcdAccess(
                endpoints
                        .or(() -> local.map(LocalEtcd::endpoints))
                        .orElse(List.of(new Endpoint(prefersTls(), Endpoint.LOOPBACK, Endpoint.DEFAULT_PORT))),
                isDiscovered(),
                new EtcdAccess.Tls(
                        options.path(Flag.CACERT).or(() -> local.map(LocalEtcd::ca)),
                        identity.or(() -> local.map(LocalEtcd::identity)),
                        skipVerify),
                login,
                timeouts);
    }
}
