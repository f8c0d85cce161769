apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: etcd-snapshot-journal
  namespace: kube-system
spec:
  template:
    spec:
      nodeSelector:
        node-role.kubernetes.io/control-plane: "true"
      containers:
        - name: journal
          volumeMounts:
            # A restore replaces state.db and its log, so mounts of those would go stale.
            - {name: db, mountPath: /var/lib/rancher/k3s/server/db, readOnly: true}
            - {name: journal, mountPath: /var/lib/rancher/k3s/server/db/journal}
            # The node's notes on its stores.
            - {name: notes, mountPath: /var/lib/rancher/k3s/server/db/.metadata}
            # Each base bears the hash of the token that can restore it.
            - {name: token, mountPath: /var/lib/rancher/k3s/server/token, readOnly: true}
      volumes:
        - {name: db, hostPath: {type: Directory, path: /var/lib/rancher/k3s/server/db}}
        - {name: journal, hostPath: {type: DirectoryOrCreate, path: /var/lib/rancher/k3s/server/db/journal}}
        - {name: notes, hostPath: {type: DirectoryOrCreate, path: /var/lib/rancher/k3s/server/db/.metadata}}
        - {name: token, hostPath: {type: File, path: /var/lib/rancher/k3s/server/token}}
