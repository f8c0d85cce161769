package io.etcdsnapshot.etcd;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.database.Datastore;
import io.etcdsnapshot.database.SnapshotSource;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** The way to etcd. Each use has a connection of its own, so none is left to go stale. */
public final class EtcdClient implements Datastore {
    private final Supplier<EtcdAccess> access;
    private final Host host;
    private final Reporter reporter;

    /** @param access asked each time, because a starting server may not have written etcd's config yet */
    public EtcdClient(Supplier<EtcdAccess> access, Host host, Reporter reporter) {
        this.access = access;
        this.host = host;
        this.reporter = reporter;
    }

    public static void warmUp() {
        GrpcChannels.load();
    }

    /** Whether it leads to this node's own member, found without being told. */
    public boolean isDiscovered() {
        return access.get().discovered();
    }

    /** The start of an etcdctl command that reaches it as we do, but for a login. */
    public String etcdctl() {
        EtcdAccess way = access.get();
        var words = new ArrayList<>(
                List.of("etcdctl", "--endpoints=" + way.endpoints().getFirst()));
        way.tls().ca().ifPresent(ca -> words.add("--cacert=" + ca));
        way.tls()
                .identity()
                .ifPresent(own -> words.addAll(List.of("--cert=" + own.certificate(), "--key=" + own.key())));
        return Text.shellCommand(words);
    }

    /** Runs {@code work} on the first endpoint that answers. */
    public <T> T use(Function<EtcdConnection, T> work) {
        var result = new ArrayList<T>();
        offer(
                (etcd, _) -> {
                    result.add(work.apply(etcd));
                    return Optional.empty();
                },
                false);
        return result.getFirst();
    }

    @Override
    public void offerEach(Offer<SnapshotSource> offer) {
        offerEachMember(offer::take);
    }

    /** Offers the members that have a leader first. If none will do, it waits out an election, and then offers the rest. */
    public void offerEachMember(Offer<EtcdConnection> offer) {
        offer(offer, true);
    }

    private void offer(Offer<EtcdConnection> offer, boolean needsLeader) {
        EtcdAccess way = access.get();
        try (var channels = new GrpcChannels(host);
                var round = new Round(channels, way, reporter)) {
            round.run(offer, needsLeader);
        }
    }
}
