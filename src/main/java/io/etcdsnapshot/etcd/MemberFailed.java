package io.etcdsnapshot.etcd;

import io.etcdsnapshot.base.Failure;

/** Some work failed through the fault of one member, so that another may do better. It never leaves this package. */
final class MemberFailed extends RuntimeException {
    private final Failure failure;

    MemberFailed(Failure failure) {
        super(failure);
        this.failure = failure;
    }

    Failure failure() {
        return failure;
    }
}
