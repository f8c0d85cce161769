package io.etcdsnapshot.recover;

import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.recover.rule.Subject;

/** The objects of one kind in one namespace. */
record Group(Kind kind, String namespace) {
    static Group of(Subject subject) {
        return new Group(subject.kind(), subject.namespace());
    }
}
