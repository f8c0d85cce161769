apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: etcd-snapshot
rules:
  - apiGroups: [k3s.cattle.io]
    resources: [etcdsnapshotfiles]
    verbs: [get, list, create, patch, delete]
  # To tell which nodes have left, and to note on this one when its records were brought up to date.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: etcd-snapshot
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: etcd-snapshot}
subjects:
  - {kind: ServiceAccount, name: etcd-snapshot, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: etcd-snapshot
  namespace: kube-system
rules:
  # The UID of this namespace is the cluster's id.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [k3s-etcd-snapshot-extra-metadata, rke2-etcd-snapshot-extra-metadata]
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [k3s-etcd-snapshots, rke2-etcd-snapshots]
    verbs: [get, patch]
  # For when that last one does not exist yet. Kubernetes cannot limit this right to a name.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: etcd-snapshot
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: etcd-snapshot}
subjects:
  - {kind: ServiceAccount, name: etcd-snapshot, namespace: kube-system}
---
# Events about records and Nodes go here, since those have no namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: etcd-snapshot
  namespace: default
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: etcd-snapshot
  namespace: default
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: etcd-snapshot}
subjects:
  - {kind: ServiceAccount, name: etcd-snapshot, namespace: kube-system}
