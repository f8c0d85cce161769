package io.etcdsnapshot.etcd;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.Host;
import java.util.ArrayList;
import java.util.function.Function;
import java.util.function.Supplier;

/** The way to etcd. Each use has a connection of its own, so none is left to go stale. */
public final class EtcdClient {
    private final Supplier<EtcdAccess> access;
    private final Host host;
    private final Reporter reporter;

    /** @param access asked each time, because a starting server may not have written etcd's config yet */
    public EtcdClient(Supplier<EtcdAccess> access, Host host, Reporter reporter) {
        this.access = access;
        this.host = host;
        this.reporter = reporter;
    }

    /**
     * Runs {@code work} on the first endpoint that answers. If that member fails it, the work starts afresh on the
     * next, so the bytes of two members are never joined.
     */
    public <T> T use(Function<EtcdConnection, T> work) {
        EtcdAccess way = access.get();
        var failures = new ArrayList<Failure>();
        try (var channels = new GrpcChannels(host)) {
            for (Endpoint endpoint : way.endpoints()) {
                if (!failures.isEmpty() && !way.discovered()) {
                    reporter.report(new TryingNextEndpoint(endpoint, failures.getLast()));
                }
                switch (Attempt.of(() -> EtcdConnection.open(channels, endpoint, way))) {
                    case Attempt.Failed<EtcdConnection>(var failure) -> {
                        reporter.debug("Cannot use " + endpoint + ": " + failure.sentence());
                        failures.add(failure);
                    }
                    case Attempt.Succeeded<EtcdConnection>(var etcd) -> {
                        try (etcd) {
                            reporter.debug("Connected to etcd " + etcd.status().version() + " at " + endpoint);
                            return work.apply(etcd);
                        } catch (MemberFailed e) {
                            if (way.discovered()) {
                                throw e.failure();
                            }
                            failures.add(e.failure());
                        }
                    }
                }
            }
        }
        // Of the ways to our own member, the first is the one that ought to have worked.
        throw way.discovered() ? failures.getFirst() : failures.getLast();
    }
}
