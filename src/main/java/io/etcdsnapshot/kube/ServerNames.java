package io.etcdsnapshot.kube;

import io.etcdsnapshot.snapshot.StoreId;
import java.util.List;

/** The names that k3s and RKE2 spell with their own program's name. */
public record ServerNames(String program) {
    /** This one is the same on both. */
    public static final String FINALIZER = "wrangler.cattle.io/managed-etcd-snapshots-controller";

    /** The stores that a server knows of. */
    public static final List<StoreId> STORES = List.of(StoreId.LOCAL, StoreId.S3);

    public String storageLabel() {
        return key("snapshot-storage-node");
    }

    public String tokenAnnotation() {
        return key("snapshot-token-hash");
    }

    String memberAnnotation() {
        return key("node-name");
    }

    public String reconciledAnnotation(StoreId store) {
        return key(store + "-snapshots-timestamp");
    }

    public String snapshotsConfigMap() {
        return program + "-etcd-snapshots";
    }

    String extraMetadataConfigMap() {
        return program + "-etcd-snapshot-extra-metadata";
    }

    public List<String> leases() {
        return List.of(program, program + "-etcd");
    }

    private String key(String name) {
        return "etcd." + program + ".cattle.io/" + name;
    }
}
