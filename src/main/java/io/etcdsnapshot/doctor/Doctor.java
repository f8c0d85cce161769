package io.etcdsnapshot.doctor;

import io.etcdsnapshot.backup.Resources;
import io.etcdsnapshot.base.Task;
import java.util.ArrayList;
import java.util.List;

/** Runs every check. It changes nothing but one probe object in the bucket, which it removes again. */
public final class Doctor {
    public static List<Finding> examine(Resources resources) {
        var etcd = new EtcdChecks(resources);
        var stores = new StoreChecks(resources);
        try (Task<List<Finding>> bucket = Task.start(stores::bucket)) {
            var findings = new ArrayList<>(etcd.run());
            findings.add(EtcdArgs.check(resources.node()));
            findings.add(stores.directory());
            findings.add(stores.space(etcd.databaseSize()));
            findings.addAll(bucket.join());
            findings.addAll(new ClusterChecks(resources, etcd.members()).run());
            return findings;
        }
    }

    private Doctor() {}
}
