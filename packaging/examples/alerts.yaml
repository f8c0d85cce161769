# Prometheus rules for the files that the four timers write into metrics-dir.
groups:
- name: etcd-snapshot
  rules:
  # It goes by the timestamp, so it fires even if the status job has stopped along with the saves.
  - alert: EtcdSnapshotStale
    expr: time() - etcd_snapshot_newest_timestamp_seconds > etcd_snapshot_max_age_seconds and etcd_snapshot_store_up == 1
    for: 15m
    labels: {severity: critical}
    annotations:
      summary: "{{ $labels.instance }} has no good snapshot younger than max-age in the store {{ $labels.store }}{{ with $labels.folder }}, folder {{ . }}{{ end }}{{ with $labels.cluster_id }}, of cluster {{ . }}{{ end }}"
  - alert: EtcdSnapshotStoreUnreadable
    expr: etcd_snapshot_store_up == 0
    for: 1h
    labels: {severity: critical}
    annotations:
      summary: "{{ $labels.instance }} cannot read the store {{ $labels.store }}{{ with $labels.folder }}, folder {{ . }}{{ end }}; run etcd-snapshot doctor"
  - alert: EtcdSnapshotBadCopies
    expr: etcd_snapshot_suspect_files + etcd_snapshot_damaged_files > 0 or etcd_snapshot_last_copy_good == 0
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.instance }} has suspect or damaged copies in the store {{ $labels.store }}; run etcd-snapshot list --wide"

  - alert: EtcdSnapshotStatusMissing
    expr: |
      time() - max without (store, name, folder, cluster_id) (etcd_snapshot_checked_timestamp_seconds) > 2 * 3600
      or absent(etcd_snapshot_checked_timestamp_seconds)
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: etcd-snapshot status is not reporting
  # The other rules fall silent when a node's samples vanish. This one remembers the node for a week, and knows it again
  # when its exporter is another Pod, or has another address.
  - alert: EtcdSnapshotNodeSilent
    expr: |
      group without (store, name, folder, cluster_id, pod) (last_over_time(etcd_snapshot_checked_timestamp_seconds[7d]))
      unless group without (store, name, folder, cluster_id, pod) (etcd_snapshot_checked_timestamp_seconds)
      unless group without (store, name, pod, node_name, machine)
        (last_over_time(etcd_snapshot_node_info[7d]) and on (node_name, machine) etcd_snapshot_node_info)
    for: 1h
    labels: {severity: critical}
    annotations:
      summary: "{{ $labels.instance }} has stopped reporting on its snapshots"

  - alert: EtcdSnapshotSaveFailed
    expr: etcd_snapshot_save_success == 0
    labels: {severity: warning}
    annotations:
      summary: "The last save on {{ $labels.instance }} gave the store {{ $labels.store }} no good copy"
  - alert: EtcdSnapshotSaveIncomplete
    expr: max without (store) (etcd_snapshot_save_errors) > 0 and min without (store) (etcd_snapshot_save_success) == 1
    labels: {severity: warning}
    annotations:
      summary: "The last save on {{ $labels.instance }} stored its copies, but had errors, such as in pruning"
  # A server's own snapshots can keep a store fresh after the timer has stopped.
  - alert: EtcdSnapshotSaveOverdue
    expr: |
      time() - max without (store, name) (etcd_snapshot_save_timestamp_seconds)
      > max without (store, name) (etcd_snapshot_max_age_seconds)
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "No save has run on {{ $labels.instance }} within max-age"
  - alert: EtcdSnapshotEtcdNearlyFull
    expr: max without (store, name) (etcd_snapshot_etcd_size_bytes / etcd_snapshot_etcd_quota_bytes) >= 0.8
    labels: {severity: warning}
    annotations:
      summary: "etcd on {{ $labels.instance }} is near its quota; run etcd-snapshot doctor"
  - alert: EtcdSnapshotEtcdFull
    expr: max without (store, name) (etcd_snapshot_etcd_nospace) == 1
    labels: {severity: critical}
    annotations:
      summary: "etcd on {{ $labels.instance }} has reached its quota and takes no writes; run etcd-snapshot doctor"

  # The stores hear of an idle cluster only every five minutes. Without a journal, there are no such samples.
  - alert: EtcdSnapshotJournalBehind
    expr: etcd_snapshot_journal_lag_seconds > 600 or etcd_snapshot_journal_lag_seconds < 0
    labels: {severity: warning}
    annotations:
      summary: "The journal of {{ $labels.instance }} is behind in the store {{ $labels.store }}; run etcd-snapshot doctor"
  - alert: EtcdSnapshotJournalDamaged
    expr: etcd_snapshot_verify_failed_chains > 0
    labels: {severity: warning}
    annotations:
      summary: "A chain of the journal failed the last verify on {{ $labels.instance }}, in the store {{ $labels.store }}"

  - alert: EtcdSnapshotVerifyFailed
    expr: etcd_snapshot_verify_success == 0
    labels: {severity: critical}
    annotations:
      summary: "The last verify on {{ $labels.instance }} failed in the store {{ $labels.store }}"
  - alert: EtcdSnapshotVerifyOverdue
    expr: time() - etcd_snapshot_verify_timestamp_seconds > 9 * 86400
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.instance }} has not verified the store {{ $labels.store }} for nine days"
  - alert: EtcdSnapshotDrillFailed
    expr: etcd_snapshot_drill_success == 0
    labels: {severity: critical}
    annotations:
      summary: "The last drill on {{ $labels.instance }} failed for the store {{ $labels.store }}"
  - alert: EtcdSnapshotDrillOverdue
    expr: time() - etcd_snapshot_drill_timestamp_seconds > 9 * 86400
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.instance }} has not drilled the store {{ $labels.store }} for nine days"
  # A drill on any machine that leaves its result in a store ends these two, for 90 days.
  - alert: EtcdSnapshotStoreNotDrilled
    expr: |
      etcd_snapshot_drill_passed_over == 1
      unless ignoring (name, folder, cluster_id) time() - etcd_snapshot_drilled_timestamp_seconds < 90 * 86400
    for: 1h
    labels: {severity: warning}
    annotations:
      summary: "Nothing shows that the store {{ $labels.store }} of {{ $labels.instance }} can be decrypted; drill it where the key is"
  - alert: EtcdSnapshotNeverBooted
    expr: |
      max without (store, name) (etcd_snapshot_drill_booted) == 0
      unless time() - max without (store, name, folder, cluster_id) (etcd_snapshot_booted_timestamp_seconds) < 90 * 86400
    for: 1h
    labels: {severity: warning}
    annotations:
      summary: "No drill has started an etcd on a snapshot of {{ $labels.instance }}; drill with --etcd-binary"
