apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: etcd-snapshot-journal
  namespace: kube-system
spec:
  template:
    spec:
      nodeSelector:
        node-role.kubernetes.io/control-plane: ""
      containers:
        - name: journal
          volumeMounts:
            # The journal and the node's notes on its stores lie among the snapshots.
            - {name: snapshots, mountPath: /var/lib/etcd-snapshot}
            - {name: manifest, mountPath: /etc/kubernetes/manifests/etcd.yaml, readOnly: true}
            - {name: ca, mountPath: /etc/kubernetes/pki/etcd/ca.crt, readOnly: true}
            - {name: certificate, mountPath: /etc/kubernetes/pki/etcd/healthcheck-client.crt, readOnly: true}
            - {name: key, mountPath: /etc/kubernetes/pki/etcd/healthcheck-client.key, readOnly: true}
      volumes:
        - {name: snapshots, hostPath: {type: DirectoryOrCreate, path: /var/lib/etcd-snapshot}}
        - {name: manifest, hostPath: {type: File, path: /etc/kubernetes/manifests/etcd.yaml}}
        - {name: ca, hostPath: {type: File, path: /etc/kubernetes/pki/etcd/ca.crt}}
        - {name: certificate, hostPath: {type: File, path: /etc/kubernetes/pki/etcd/healthcheck-client.crt}}
        - {name: key, hostPath: {type: File, path: /etc/kubernetes/pki/etcd/healthcheck-client.key}}
