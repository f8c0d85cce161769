package io.etcdsnapshot.etcd;

import io.etcdsnapshot.base.Event;
import io.etcdsnapshot.base.Failure;

/** One of the endpoints that the operator named has failed, and there is another. */
public record TryingNextEndpoint(Endpoint next, Failure cause) implements Event {}
