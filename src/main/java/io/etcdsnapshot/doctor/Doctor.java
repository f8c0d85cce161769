package io.etcdsnapshot.doctor;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.distribution.Distribution;
import io.etcdsnapshot.restore.UnfinishedRestore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs every check. It changes nothing but one probe object in each remote store, which it removes again. */
public record Doctor(
        Optional<UnfinishedRestore> restore,
        EtcdChecks etcd,
        Distribution distribution,
        StoreChecks stores,
        JournalChecks journal,
        ClusterChecks cluster) {
    public List<Finding> examine() {
        try (Task<List<Finding>> remote = Task.start(stores::remote)) {
            EtcdChecks.Report report = etcd.run();
            var findings = new ArrayList<Finding>();
            restore.ifPresent(unfinished ->
                    findings.add(Finding.fail("restore", unfinished.failure().sentence())));
            findings.addAll(report.findings());
            findings.add(EtcdArgs.check(distribution));
            Attempt.of(distribution::objectsElsewhere)
                    .value()
                    .flatMap(found -> found)
                    .ifPresent(fault -> findings.add(Finding.warn("etcd-overrides", fault)));
            findings.add(stores.directory());
            findings.add(stores.space(report.databaseSize()));
            findings.addAll(remote.join());
            findings.addAll(journal.run(report.databaseSize()));
            findings.addAll(cluster.run(report.members()));
            return findings;
        }
    }
}
