package io.etcdsnapshot.distribution;

import io.etcdsnapshot.snapshot.DatastoreKind;

/**
 * What a k3s or RKE2 server is to be restored into.
 *
 * @param why a clause that can follow "because"
 */
public record DatastoreChoice(DatastoreKind kind, String why) {}
