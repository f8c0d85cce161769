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
            node-role.kubernetes.io/etcd: "true"
          containers:
            - name: save
              volumeMounts:
                # The lock is on this directory, and it keeps the Job apart from a restore or a save on the node.
                - {name: data, mountPath: /var/lib/rancher/k3s, readOnly: true}
                # Empty directories hide the admin kubeconfig, the cluster's keys and the containers.
                - {name: hide-agent, mountPath: /var/lib/rancher/k3s/agent, readOnly: true}
                - {name: hide-server, mountPath: /var/lib/rancher/k3s/server}
                # The snapshots and their sidecars go here.
                - {name: db, mountPath: /var/lib/rancher/k3s/server/db}
                - {name: etcd, mountPath: /var/lib/rancher/k3s/server/db/etcd, readOnly: true}
                - {name: ca, mountPath: /var/lib/rancher/k3s/server/tls/etcd/server-ca.crt, readOnly: true}
                - {name: certificate, mountPath: /var/lib/rancher/k3s/server/tls/etcd/client.crt, readOnly: true}
                - {name: key, mountPath: /var/lib/rancher/k3s/server/tls/etcd/client.key, readOnly: true}
                # Each copy bears the hash of the token that can restore it.
                - {name: token, mountPath: /var/lib/rancher/k3s/server/token, readOnly: true}
          volumes:
            - {name: data, hostPath: {type: Directory, path: /var/lib/rancher/k3s}}
            - {name: hide-agent, emptyDir: {}}
            - {name: hide-server, emptyDir: {}}
            - {name: db, hostPath: {type: Directory, path: /var/lib/rancher/k3s/server/db}}
            - {name: etcd, hostPath: {type: Directory, path: /var/lib/rancher/k3s/server/db/etcd}}
            - {name: ca, hostPath: {type: File, path: /var/lib/rancher/k3s/server/tls/etcd/server-ca.crt}}
            - {name: certificate, hostPath: {type: File, path: /var/lib/rancher/k3s/server/tls/etcd/client.crt}}
            - {name: key, hostPath: {type: File, path: /var/lib/rancher/k3s/server/tls/etcd/client.key}}
            - {name: token, hostPath: {type: File, path: /var/lib/rancher/k3s/server/token}}
