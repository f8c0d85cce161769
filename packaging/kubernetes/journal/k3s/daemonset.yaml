apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: etcd-snapshot-journal
  namespace: kube-system
spec:
  template:
    spec:
      nodeSelector:
        node-role.kubernetes.io/etcd: "true"
      containers:
        - name: journal
          volumeMounts:
            # For etcd's address and the snapshots. A restore replaces db/etcd, so a mount of that would go stale.
            - {name: db, mountPath: /var/lib/rancher/k3s/server/db, readOnly: true}
            - {name: journal, mountPath: /var/lib/rancher/k3s/server/db/journal}
            # The node's notes on its stores.
            - {name: notes, mountPath: /var/lib/rancher/k3s/server/db/.metadata}
            - {name: ca, mountPath: /var/lib/rancher/k3s/server/tls/etcd/server-ca.crt, readOnly: true}
            - {name: certificate, mountPath: /var/lib/rancher/k3s/server/tls/etcd/client.crt, readOnly: true}
            - {name: key, mountPath: /var/lib/rancher/k3s/server/tls/etcd/client.key, readOnly: true}
            # Each base bears the hash of the token that can restore it.
            - {name: token, mountPath: /var/lib/rancher/k3s/server/token, readOnly: true}
      volumes:
        - {name: db, hostPath: {type: Directory, path: /var/lib/rancher/k3s/server/db}}
        - {name: journal, hostPath: {type: DirectoryOrCreate, path: /var/lib/rancher/k3s/server/db/journal}}
        - {name: notes, hostPath: {type: DirectoryOrCreate, path: /var/lib/rancher/k3s/server/db/.metadata}}
        - {name: ca, hostPath: {type: File, path: /var/lib/rancher/k3s/server/tls/etcd/server-ca.crt}}
        - {name: certificate, hostPath: {type: File, path: /var/lib/rancher/k3s/server/tls/etcd/client.crt}}
        - {name: key, hostPath: {type: File, path: /var/lib/rancher/k3s/server/tls/etcd/client.key}}
        - {name: token, hostPath: {type: File, path: /var/lib/rancher/k3s/server/token}}
