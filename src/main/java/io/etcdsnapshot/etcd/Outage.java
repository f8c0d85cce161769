package io.etcdsnapshot.etcd;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;

/** Marks a failure as an etcd that is not there or not answering, which time may cure, unlike a wrong certificate. */
public final class Outage extends Exception {
    Outage(Throwable cause) {
        super(cause);
    }

    public static boolean explains(Failure failure) {
        return Causes.include(failure, Outage.class);
    }
}
