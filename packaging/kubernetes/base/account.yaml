apiVersion: v1
kind: ServiceAccount
metadata:
  name: etcd-snapshot
  namespace: kube-system
automountServiceAccountToken: false
