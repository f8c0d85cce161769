# Lets the Job keep the ETCDSnapshotFile records of k3s and RKE2 under its own service account.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rights.yaml
configMapGenerator:
  - name: etcd-snapshot-kubeconfig
    namespace: kube-system
    files: [kubeconfig]
patches:
  - path: cronjob.yaml
  - target: {kind: CronJob}
    patch: |
      - {op: add, path: /spec/jobTemplate/spec/template/spec/containers/0/args/-, value: --kubeconfig=/etc/account/kubeconfig}
