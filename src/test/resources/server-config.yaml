# A server's config as operators write them: most keys are not ours.
write-kubeconfig-mode: "0644"
token: K10abc::server:MARKER-token
cluster-init: true
tls-san:
  - k3s.example.com
  - 192.0.2.10
node-label:
  - "topology.kubernetes.io/zone=a"
disable: [traefik, servicelb]
secrets-encryption: "true"
kube-apiserver-arg:
  - audit-log-maxage=30
etcd-expose-metrics: yes
etcd-snapshot-schedule-cron: "0 */6 * * *"
etcd-snapshot-name: scheduled
etcd-snapshot-retention: 20
etcd-snapshot-compress: true
etcd-s3: false
etcd-s3-secret-key: MARKER-key
