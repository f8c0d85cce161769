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
              securityContext:
                # Under the CIS profile, etcd's directory belongs to the user etcd, and is closed to all others.
                capabilities: {add: [DAC_OVERRIDE]}
              volumeMounts:
                # The lock is on this directory, and it keeps the Job apart from a restore or a save on the node.
                - {name: data, mountPath: /var/lib/rancher/rke2, readOnly: true}
                # Empty directories hide the admin kubeconfig, the cluster's keys and the containers.
                - {name: hide-agent, mountPath: /var/lib/rancher/rke2/agent, readOnly: true}
                - {name: hide-server, mountPath: /var/lib/rancher/rke2/server}
                # The snapshots and their sidecars go here.
                - {name: db, mountPath: /var/lib/rancher/rke2/server/db}
                - {name: etcd, mountPath: /var/lib/rancher/rke2/server/db/etcd, readOnly: true}
                - {name: ca, mountPath: /var/lib/rancher/rke2/server/tls/etcd/server-ca.crt, readOnly: true}
                - {name: certificate, mountPath: /var/lib/rancher/rke2/server/tls/etcd/client.crt, readOnly: true}
                - {name: key, mountPath: /var/lib/rancher/rke2/server/tls/etcd/client.key, readOnly: true}
                # Each copy bears the hash of the token that can restore it.
                - {name: token, mountPath: /var/lib/rancher/rke2/server/token, readOnly: true}
          volumes:
            - {name: data, hostPath: {type: Directory, path: /var/lib/rancher/rke2}}
            - {name: hide-agent, emptyDir: {}}
            - {name: hide-server, emptyDir: {}}
            - {name: db, hostPath: {type: Directory, path: /var/lib/rancher/rke2/server/db}}
            - {name: etcd, hostPath: {type: Directory, path: /var/lib/rancher/rke2/server/db/etcd}}
            - {name: ca, hostPath: {type: File, path: /var/lib/rancher/rke2/server/tls/etcd/server-ca.crt}}
            - {name: certificate, hostPath: {type: File, path: /var/lib/rancher/rke2/server/tls/etcd/client.crt}}
            - {name: key, hostPath: {type: File, path: /var/lib/rancher/rke2/server/tls/etcd/client.key}}
            - {name: token, hostPath: {type: File, path: /var/lib/rancher/rke2/server/token}}
