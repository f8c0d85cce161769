apiVersion: batch/v1
kind: CronJob
metadata:
  name: etcd-snapshot
  namespace: kube-system
spec:
  schedule: "0 */6 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # The tool does its own retrying, and a second run would only add a snapshot.
      backoffLimit: 0
      # A run that hangs must not hold up the next.
      activeDeadlineSeconds: 14400
      template:
        metadata:
          labels:
            app.kubernetes.io/name: etcd-snapshot
        spec:
          serviceAccountName: etcd-snapshot
          restartPolicy: Never
          # A node that is full must still be backed up.
          priorityClassName: system-cluster-critical
          # etcd listens on the node's loopback. With the node's DNS too, a backup does not depend on the cluster's network.
          hostNetwork: true
          dnsPolicy: Default
          enableServiceLinks: false
          # Only the taints that mark a control plane, so that the pod avoids a node that is down or cordoned.
          tolerations:
            - {key: node-role.kubernetes.io/control-plane, operator: Exists}
            - {key: node-role.kubernetes.io/etcd, operator: Exists}
            - {key: CriticalAddonsOnly, operator: Exists}
          containers:
            - name: save
              image: etcd-snapshot:2.0.0
              args:
                - save
                - --node-name=$(NODE_NAME)
                - --name=cronjob
                - --wait=10m
                - --snapshot-compress
                - --prune
                - --keep-within=1d
                - --keep-daily=7
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef: {fieldPath: spec.nodeName}
              envFrom:
                - secretRef: {name: etcd-snapshot-env, optional: true}
              resources:
                requests: {cpu: 100m, memory: 256Mi}
                # The heap may grow to 1 GiB.
                limits: {memory: 1536Mi}
              securityContext:
                # etcd's keys belong to root.
                runAsUser: 0
                runAsGroup: 0
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
                seccompProfile: {type: RuntimeDefault}
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - {name: config, mountPath: /etc/etcd-snapshot, readOnly: true}
          volumes:
            - name: config
              secret: {secretName: etcd-snapshot-config, optional: true, defaultMode: 0400}
