package io.etcdsnapshot.kube.object;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Key;

/** What came of reading a value as an object. */
public sealed interface Reading permits StoredObject, Reading.Unreadable {
    /** The reason is worded as a clause that can follow "because". */
    record Unreadable(Key key, Undecodable.Reason reason, String why) implements Reading {
        public Failure failure() {
            return Failure.of(
                    key + " cannot be read, because " + why,
                    switch (reason) {
                        case NO_KEY ->
                            "name the API server's file of that time with --encryption-config, or on k3s and RKE2 give the server token with --etcd-token";
                        case KMS ->
                            "run this with sudo on a node where that plugin runs; one of KMS v1 serves only a restored cluster";
                        case UNKNOWN -> "`etcd-snapshot get --raw` prints its bytes, and a later release may know it";
                        case DAMAGED -> "try another snapshot";
                    });
        }
    }
}
