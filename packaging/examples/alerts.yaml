# Prometheus rules for the file that `etcd-snapshot status --metrics-file` writes.
groups:
- name: etcd-snapshot
  rules:
  # It goes by the timestamp, so it fires even if the status job has stopped along with the saves.
  - alert: EtcdSnapshotStale
    expr: time() - etcd_snapshot_newest_timestamp_seconds > 25 * 3600 and etcd_snapshot_store_up == 1
    for: 15m
    labels: {severity: critical}
    annotations:
      summary: "{{ $labels.instance }} has no {{ $labels.store }} etcd snapshot from the last 25 hours"
  - alert: EtcdSnapshotStoreUnreadable
    expr: etcd_snapshot_store_up == 0
    for: 1h
    labels: {severity: critical}
    annotations:
      summary: "{{ $labels.instance }} cannot read its {{ $labels.store }} snapshot store; run etcd-snapshot doctor"
  - alert: EtcdSnapshotStatusMissing
    expr: time() - etcd_snapshot_checked_timestamp_seconds > 2 * 3600 or absent(etcd_snapshot_checked_timestamp_seconds)
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: etcd-snapshot status is not reporting
