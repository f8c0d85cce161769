apiVersion: batch/v1
kind: CronJob
metadata:
  name: etcd-snapshot
  namespace: kube-system
spec:
  jobTemplate:
    spec:
      template:
        spec:
          nodeSelector:
            node-role.kubernetes.io/control-plane: ""
          containers:
            - name: save
              volumeMounts:
                # The lock is on this directory, and it keeps the Job apart from a restore or a save on the node.
                - {name: data, mountPath: /var/lib/etcd, readOnly: true}
                - {name: snapshots, mountPath: /var/lib/etcd-snapshot}
                - {name: manifest, mountPath: /etc/kubernetes/manifests/etcd.yaml, readOnly: true}
                - {name: ca, mountPath: /etc/kubernetes/pki/etcd/ca.crt, readOnly: true}
                - {name: certificate, mountPath: /etc/kubernetes/pki/etcd/healthcheck-client.crt, readOnly: true}
                - {name: key, mountPath: /etc/kubernetes/pki/etcd/healthcheck-client.key, readOnly: true}
          volumes:
            - {name: data, hostPath: {type: Directory, path: /var/lib/etcd}}
            - {name: snapshots, hostPath: {type: DirectoryOrCreate, path: /var/lib/etcd-snapshot}}
            - {name: manifest, hostPath: {type: File, path: /etc/kubernetes/manifests/etcd.yaml}}
            - {name: ca, hostPath: {type: File, path: /etc/kubernetes/pki/etcd/ca.crt}}
            - {name: certificate, hostPath: {type: File, path: /etc/kubernetes/pki/etcd/healthcheck-client.crt}}
            - {name: key, hostPath: {type: File, path: /etc/kubernetes/pki/etcd/healthcheck-client.key}}
