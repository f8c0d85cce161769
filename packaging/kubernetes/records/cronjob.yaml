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
          containers:
            - name: save
              volumeMounts:
                - {name: account, mountPath: /etc/account, readOnly: true}
          volumes:
            - name: account
              projected:
                sources:
                  - configMap: {name: etcd-snapshot-kubeconfig}
                  - configMap: {name: kube-root-ca.crt}
                  - serviceAccountToken: {path: token}
