package io.etcdsnapshot.distribution;

import io.etcdsnapshot.os.Host;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** What stops and starts etcd on this node. Either may be done twice. */
public sealed interface Supervisor permits Supervisor.Operator, StaticPods, SystemdUnit {
    /** Asks for it. etcd may take a while yet. */
    void stop(EtcdDataDir site, Host host) throws IOException;

    void start(Host host, Duration limit) throws IOException;

    /** What a note says of it may be out of date. */
    default Supervisor asItIsNow(Host host) {
        return this;
    }

    /** Whether {@link #start} is known to bring etcd up, so that there is something to wait for. */
    default boolean startsEtcd() {
        return false;
    }

    /** Whether a {@link #stop} is still in force, as it would be after a reboot. */
    default boolean isHolding() {
        return false;
    }

    /** What else has to come up, if {@link #start} does not wait for it. */
    default Optional<ControlPlane> controlPlane(Host host) {
        return Optional.empty();
    }

    /** Nothing that we know of, so etcd has to be stopped already. */
    record Operator() implements Supervisor {
        @Override
        public void stop(EtcdDataDir site, Host host) {}

        @Override
        public void start(Host host, Duration limit) {}
    }
}
