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
            node-role.kubernetes.io/control-plane: "true"
          containers:
            - name: save
              volumeMounts:
                # The lock is on this directory, and it keeps the Job apart from a restore or a save on the node.
                - {name: data, mountPath: /var/lib/rancher/k3s, readOnly: true}
                # Empty directories hide the admin kubeconfig, the cluster's keys and the containers.
                - {name: hide-agent, mountPath: /var/lib/rancher/k3s/agent, readOnly: true}
                - {name: hide-server, mountPath: /var/lib/rancher/k3s/server}
                # The whole directory, since state.db is nothing without its log.
                - {name: db, mountPath: /var/lib/rancher/k3s/server/db, readOnly: true}
                - {name: snapshots, mountPath: /var/lib/rancher/k3s/server/db/snapshots}
                - {name: notes, mountPath: /var/lib/rancher/k3s/server/db/.metadata}
                # Each copy bears the hash of the token that can restore it.
                - {name: token, mountPath: /var/lib/rancher/k3s/server/token, readOnly: true}
          volumes:
            - {name: data, hostPath: {type: Directory, path: /var/lib/rancher/k3s}}
            - {name: hide-agent, emptyDir: {}}
            - {name: hide-server, emptyDir: {}}
            - {name: db, hostPath: {type: Directory, path: /var/lib/rancher/k3s/server/db}}
            - {name: snapshots, hostPath: {type: DirectoryOrCreate, path: /var/lib/rancher/k3s/server/db/snapshots}}
            - {name: notes, hostPath: {type: DirectoryOrCreate, path: /var/lib/rancher/k3s/server/db/.metadata}}
            - {name: token, hostPath: {type: File, path: /var/lib/rancher/k3s/server/token}}
