package io.etcdsnapshot.catalog;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.database.DatabaseHead;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.etcd.EtcdClient;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Member;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Finds out which etcd the operator means, where several may share a machine or a store. It never fails. */
public record EtcdProbe(Settings settings, Host host, Reporter reporter) {
    private static final Duration LIMIT = Duration.ofSeconds(5);

    /** By the word of an etcd that was named, else by a plain etcd's own file, else only the port that was given. */
    public EtcdIdentity identity() {
        List<String> named = settings.etcd().endpoints();
        int port = named.stream()
                .findFirst()
                .flatMap(url -> Endpoint.ofClientUrl(url, false))
                .map(Endpoint::clientPort)
                .orElse(0);
        Optional<EtcdIdentity> live =
                named.isEmpty() ? Optional.empty() : reporter.attempt("etcd's members", this::ask);
        return live.orElseGet(() -> new EtcdIdentity("", membersOnDisk(), named.size() == 1 ? port : 0, ""));
    }

    private EtcdIdentity ask() {
        Reporter quiet = reporter.withoutEvents();
        var client = new EtcdClient(() -> settings.etcd().access(quiet), host, quiet);
        try (Task<EtcdIdentity> answer =
                Task.start(() -> client.use(etcd -> etcd.sender().etcd()))) {
            return answer.join(LIMIT).orElseThrow(() -> Failure.of("there was no answer in time"));
        }
    }

    private List<Member> membersOnDisk() {
        Node node = settings.node();
        return node.distribution()
                .dataDir()
                .filter(_ -> node.distro() == Distro.ETCD)
                .flatMap(data -> DatabaseHead.ofMember(data, reporter))
                .map(DatabaseHead::members)
                .orElse(List.of());
    }
}
