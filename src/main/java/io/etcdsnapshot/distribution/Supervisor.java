package io.etcdsnapshot.distribution;

import io.etcdsnapshot.os.Host;
import java.io.IOException;
import java.time.Duration;

/** What stops and starts etcd on this node. Either may be done twice. */
public sealed interface Supervisor permits Supervisor.Operator, StaticPods, SystemdUnit {
    /** Asks for it. etcd may take a while yet. */
    void stop(EtcdDataDir site, Host host) throws IOException;

    void start(Host host, Duration limit) throws IOException;

    /** Nothing that we know of, so etcd has to be stopped already. */
    record Operator() implements Supervisor {
        @Override
        public void stop(EtcdDataDir site, Host host) {}

        @Override
        public void start(Host host, Duration limit) {}
    }
}
