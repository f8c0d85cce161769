package io.etcdsnapshot.etcd;

import io.etcdsnapshot.base.Event;
import io.etcdsnapshot.base.Failure;
import java.time.Duration;

/** What is done about a member that does not serve. */
public sealed interface EtcdEvent extends Event {
    /** One of the endpoints that the operator named has failed, and there is another. */
    record TryingNextEndpoint(Endpoint next, Failure cause) implements EtcdEvent {}

    record WaitingForLeader(Duration limit) implements EtcdEvent {}
}
