# For `promtool test rules`. Time starts at 0, and the checks ask which alerts fire, with which labels.
rule_files: [../../../packaging/examples/alerts.yaml]
evaluation_interval: 5m
tests:
- name: a healthy node raises nothing
  interval: 5m
  input_series:
  - {series: 'etcd_snapshot_checked_timestamp_seconds{instance="a",store="s3"}', values: 0+300x60}
  - {series: 'etcd_snapshot_newest_timestamp_seconds{instance="a",store="s3"}', values: 0x60}
  - {series: 'etcd_snapshot_max_age_seconds{instance="a",store="s3"}', values: 90000x60}
  - {series: 'etcd_snapshot_store_up{instance="a",store="s3"}', values: 1x60}
  - {series: 'etcd_snapshot_suspect_files{instance="a",store="s3"}', values: 0x60}
  - {series: 'etcd_snapshot_damaged_files{instance="a",store="s3"}', values: 0x60}
  - {series: 'etcd_snapshot_save_success{instance="a",store="s3",name="scheduled"}', values: 1x60}
  - {series: 'etcd_snapshot_save_errors{instance="a",store="s3",name="scheduled"}', values: 0x60}
  - {series: 'etcd_snapshot_save_timestamp_seconds{instance="a",store="s3",name="scheduled"}', values: 0x60}
  - {series: 'etcd_snapshot_verify_success{instance="a",store="s3"}', values: 1x60}
  - {series: 'etcd_snapshot_verify_timestamp_seconds{instance="a",store="s3"}', values: 0x60}
  - {series: 'etcd_snapshot_drill_success{instance="a",store="s3"}', values: 1x60}
  - {series: 'etcd_snapshot_drill_timestamp_seconds{instance="a",store="s3"}', values: 0x60}
  - {series: 'etcd_snapshot_journal_lag_seconds{instance="a",store="nas"}', values: 300x60}
  - {series: 'etcd_snapshot_verify_failed_chains{instance="a",store="nas"}', values: 0x60}
  promql_expr_test:
  - {expr: ALERTS, eval_time: 5h, exp_samples: []}

- name: each node is held to its own max-age
  interval: 5m
  input_series:
  - {series: 'etcd_snapshot_checked_timestamp_seconds{instance="a",store="s3"}', values: 0+300x60}
  - {series: 'etcd_snapshot_newest_timestamp_seconds{instance="a",store="s3"}', values: 0x60}
  - {series: 'etcd_snapshot_max_age_seconds{instance="a",store="s3"}', values: 7200x60}
  - {series: 'etcd_snapshot_store_up{instance="a",store="s3"}', values: 1x60}
  - {series: 'etcd_snapshot_save_timestamp_seconds{instance="a",store="s3",name="scheduled"}', values: 0x60}
  - {series: 'etcd_snapshot_newest_timestamp_seconds{instance="b",store="s3"}', values: 0x60}
  - {series: 'etcd_snapshot_max_age_seconds{instance="b",store="s3"}', values: 90000x60}
  - {series: 'etcd_snapshot_store_up{instance="b",store="s3"}', values: 1x60}
  - {series: 'etcd_snapshot_save_timestamp_seconds{instance="b",store="s3",name="scheduled"}', values: 0x60}
  promql_expr_test:
  - {expr: ALERTS, eval_time: 2h, exp_samples: []}
  - expr: &firing group by (alertname, instance, store) (ALERTS{alertstate="firing"})
    eval_time: 2h30m
    exp_samples:
    - {labels: '{alertname="EtcdSnapshotStale",instance="a",store="s3"}', value: 1}
    - {labels: '{alertname="EtcdSnapshotSaveOverdue",instance="a"}', value: 1}
  alert_rule_test:
  - alertname: EtcdSnapshotStale
    eval_time: 2h30m
    exp_alerts:
    - exp_labels: {instance: a, store: s3, severity: critical}
      exp_annotations: {summary: a has no good snapshot younger than max-age in the store s3}

- name: a node whose samples vanish or freeze is noticed while others report, and a store that was taken out is not
  interval: 5m
  input_series:
  - {series: 'etcd_snapshot_checked_timestamp_seconds{instance="well",store="local"}', values: 0+300x600}
  - {series: 'etcd_snapshot_checked_timestamp_seconds{instance="well",store="retired"}', values: 0+300x3}
  - {series: 'etcd_snapshot_checked_timestamp_seconds{instance="gone",store="local"}', values: 0+300x3}
  - {series: 'etcd_snapshot_checked_timestamp_seconds{instance="gone",store="s3"}', values: 0+300x3}
  - {series: 'etcd_snapshot_checked_timestamp_seconds{instance="frozen",store="local"}', values: 0x600}
  promql_expr_test:
  - {expr: *firing, eval_time: 1h, exp_samples: []}
  - expr: *firing
    eval_time: 2d
    exp_samples:
    - {labels: '{alertname="EtcdSnapshotNodeSilent",instance="gone"}', value: 1}
    - {labels: '{alertname="EtcdSnapshotStatusMissing",instance="frozen"}', value: 1}

- name: no samples at all
  interval: 5m
  input_series: []
  promql_expr_test:
  - expr: *firing
    eval_time: 30m
    exp_samples:
    - {labels: '{alertname="EtcdSnapshotStatusMissing"}', value: 1}

- name: each failure has one alert, which names its store
  interval: 5m
  input_series:
  - {series: 'etcd_snapshot_checked_timestamp_seconds{instance="a",store="s3"}', values: 0+300x24}
  - {series: 'etcd_snapshot_store_up{instance="a",store="s3"}', values: 0x24}
  - {series: 'etcd_snapshot_newest_timestamp_seconds{instance="a",store="s3"}', values: 0x24}
  - {series: 'etcd_snapshot_max_age_seconds{instance="a",store="s3"}', values: 60x24}
  - {series: 'etcd_snapshot_suspect_files{instance="a",store="local"}', values: 1x24}
  - {series: 'etcd_snapshot_damaged_files{instance="a",store="local"}', values: 0x24}
  - {series: 'etcd_snapshot_save_success{instance="a",store="local"}', values: 1x24}
  - {series: 'etcd_snapshot_save_success{instance="a",store="s3"}', values: 0x24}
  - {series: 'etcd_snapshot_save_errors{instance="a",store="local"}', values: 1x24}
  - {series: 'etcd_snapshot_save_errors{instance="a",store="s3"}', values: 1x24}
  - {series: 'etcd_snapshot_save_success{instance="b",store="local"}', values: 1x24}
  - {series: 'etcd_snapshot_save_errors{instance="b",store="local"}', values: 1x24}
  - {series: 'etcd_snapshot_etcd_size_bytes{instance="a",store="local"}', values: 90x24}
  - {series: 'etcd_snapshot_etcd_quota_bytes{instance="a",store="local"}', values: 100x24}
  - {series: 'etcd_snapshot_etcd_nospace{instance="a",store="local"}', values: 0x24}
  - {series: 'etcd_snapshot_etcd_size_bytes{instance="b",store="local"}', values: 50x24}
  - {series: 'etcd_snapshot_etcd_quota_bytes{instance="b",store="local"}', values: 100x24}
  - {series: 'etcd_snapshot_etcd_nospace{instance="b",store="local"}', values: 1x24}
  - {series: 'etcd_snapshot_verify_success{instance="a",store="nas"}', values: 0x24}
  - {series: 'etcd_snapshot_drill_success{instance="a",store="nas"}', values: 0x24}
  - {series: 'etcd_snapshot_journal_lag_seconds{instance="a",store="local"}', values: 601x24}
  - {series: 'etcd_snapshot_journal_lag_seconds{instance="a",store="nas"}', values: -1x24}
  - {series: 'etcd_snapshot_verify_failed_chains{instance="b",store="nas"}', values: 1x24}
  - {series: 'etcd_snapshot_verify_timestamp_seconds{instance="b",store="local"}', values: -777600x24}
  - {series: 'etcd_snapshot_drill_timestamp_seconds{instance="b",store="local"}', values: -777600x24}
  promql_expr_test:
  - expr: *firing
    eval_time: 2h
    exp_samples:
    - {labels: '{alertname="EtcdSnapshotStoreUnreadable",instance="a",store="s3"}', value: 1}
    - {labels: '{alertname="EtcdSnapshotBadCopies",instance="a",store="local"}', value: 1}
    - {labels: '{alertname="EtcdSnapshotSaveFailed",instance="a",store="s3"}', value: 1}
    - {labels: '{alertname="EtcdSnapshotSaveIncomplete",instance="b"}', value: 1}
    - {labels: '{alertname="EtcdSnapshotEtcdNearlyFull",instance="a"}', value: 1}
    - {labels: '{alertname="EtcdSnapshotEtcdFull",instance="b"}', value: 1}
    - {labels: '{alertname="EtcdSnapshotVerifyFailed",instance="a",store="nas"}', value: 1}
    - {labels: '{alertname="EtcdSnapshotDrillFailed",instance="a",store="nas"}', value: 1}
    - {labels: '{alertname="EtcdSnapshotJournalBehind",instance="a",store="local"}', value: 1}
    - {labels: '{alertname="EtcdSnapshotJournalBehind",instance="a",store="nas"}', value: 1}
    - {labels: '{alertname="EtcdSnapshotJournalDamaged",instance="b",store="nas"}', value: 1}
    - {labels: '{alertname="EtcdSnapshotVerifyOverdue",instance="b",store="local"}', value: 1}
    - {labels: '{alertname="EtcdSnapshotDrillOverdue",instance="b",store="local"}', value: 1}

- name: a node is not silent because its exporter is another Pod, or has another address
  interval: 5m
  input_series:
  - {series: 'etcd_snapshot_checked_timestamp_seconds{instance="host",pod="old",store="s3"}', values: 0+300x3}
  - {series: 'etcd_snapshot_checked_timestamp_seconds{instance="host",pod="new",store="s3"}', values: 0+300x60}
  - {series: 'etcd_snapshot_checked_timestamp_seconds{instance="first",pod="a",store="s3"}', values: 0+300x3}
  - {series: 'etcd_snapshot_node_info{instance="first",pod="a",store="local",node_name="n1",machine="m1"}', values: 1x3}
  - {series: 'etcd_snapshot_checked_timestamp_seconds{instance="second",pod="b",store="s3"}', values: 0+300x60}
  - {series: 'etcd_snapshot_node_info{instance="second",pod="b",store="local",node_name="n1",machine="m1"}', values: 1x60}
  - {series: 'etcd_snapshot_checked_timestamp_seconds{instance="namesake",pod="c",store="s3"}', values: 0+300x3}
  - {series: 'etcd_snapshot_node_info{instance="namesake",pod="c",store="local",node_name="n1",machine="m2"}', values: 1x3}
  promql_expr_test:
  - expr: *firing
    eval_time: 4h
    exp_samples:
    - {labels: '{alertname="EtcdSnapshotNodeSilent",instance="namesake"}', value: 1}

- name: a fleet's alert names the cluster, and one that has left it is not missed
  interval: 5m
  input_series:
  - {series: 'etcd_snapshot_checked_timestamp_seconds{instance="w",store="s3",folder="eu/a",cluster_id="1"}', values: 0+300x60}
  - {series: 'etcd_snapshot_newest_timestamp_seconds{instance="w",store="s3",folder="eu/a",cluster_id="1"}', values: 0x60}
  - {series: 'etcd_snapshot_max_age_seconds{instance="w",store="s3",folder="eu/a",cluster_id="1"}', values: 7200x60}
  - {series: 'etcd_snapshot_store_up{instance="w",store="s3",folder="eu/a",cluster_id="1"}', values: 1x60}
  - {series: 'etcd_snapshot_checked_timestamp_seconds{instance="w",store="s3",folder="eu/b",cluster_id="2"}', values: 0+300x3}
  promql_expr_test:
  - expr: *firing
    eval_time: 4h
    exp_samples:
    - {labels: '{alertname="EtcdSnapshotStale",instance="w",store="s3"}', value: 1}
  alert_rule_test:
  - alertname: EtcdSnapshotStale
    eval_time: 4h
    exp_alerts:
    - exp_labels: {instance: w, store: s3, folder: eu/a, cluster_id: "1", severity: critical}
      exp_annotations: {summary: "w has no good snapshot younger than max-age in the store s3, folder eu/a, of cluster 1"}

- name: what no drill has proved raises an alert, until one on any machine has
  interval: 1h
  input_series:
  - {series: 'etcd_snapshot_drill_booted{instance="never",store="local"}', values: 0x5}
  - {series: 'etcd_snapshot_drill_passed_over{instance="never",store="s3"}', values: 1x5}
  - {series: 'etcd_snapshot_drill_booted{instance="elsewhere",store="local"}', values: 0x5}
  - {series: 'etcd_snapshot_drill_passed_over{instance="elsewhere",store="s3"}', values: 1x5}
  - {series: 'etcd_snapshot_drilled_timestamp_seconds{instance="elsewhere",store="s3",name="scheduled",cluster_id="1"}', values: 0+3600x5}
  - {series: 'etcd_snapshot_booted_timestamp_seconds{instance="elsewhere",store="s3",name="scheduled",cluster_id="1"}', values: 0+3600x5}
  promql_expr_test:
  - expr: group by (alertname, instance) (ALERTS{alertname=~".*(NeverBooted|NotDrilled)"})
    eval_time: 4h
    exp_samples:
    - {labels: '{alertname="EtcdSnapshotNeverBooted",instance="never"}', value: 1}
    - {labels: '{alertname="EtcdSnapshotStoreNotDrilled",instance="never"}', value: 1}
