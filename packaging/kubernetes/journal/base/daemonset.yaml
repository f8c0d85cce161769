apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: etcd-snapshot-journal
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: etcd-snapshot-journal
  # One node at a time, so that the others cover it. The old pod goes first, since it holds the journal's lock.
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  # A config that the journal refuses stops the update at the first node.
  minReadySeconds: 30
  template:
    metadata:
      labels:
        app.kubernetes.io/name: etcd-snapshot-journal
    spec:
      # It never asks the API server.
      automountServiceAccountToken: false
      # etcd listens on the node's loopback. With the node's DNS too, the journal does not depend on the cluster's network.
      hostNetwork: true
      dnsPolicy: Default
      enableServiceLinks: false
      # The kubelet does not evict this class. system-node-critical would also shield it from the OOM killer, at etcd's cost.
      priorityClassName: system-cluster-critical
      # It belongs wherever etcd runs, however that node is tainted.
      tolerations:
        - operator: Exists
      # It takes up to ten seconds to hand the stores its last changes.
      terminationGracePeriodSeconds: 30
      containers:
        # It has no probe, since it waits out trouble by itself, and a restart would mend none.
        - name: journal
          image: etcd-snapshot:2.0.0
          args:
            - journal
            - --node-name=$(NODE_NAME)
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            - {name: XDG_CACHE_HOME, value: /var/tmp}
            # The Secret's URL is the Job's. A status that is run in this pod must not be taken for a save.
            - {name: ETCD_SNAPSHOT_PING_URL, value: ""}
          envFrom:
            - secretRef: {name: etcd-snapshot-env, optional: true}
          resources:
            requests: {cpu: 50m, memory: 256Mi}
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
            # For unpacking the snapshot that a new base is compared with. A base's own scratch file lies in the journal.
            - {name: scratch, mountPath: /var/tmp}
      volumes:
        - name: config
          secret: {secretName: etcd-snapshot-config, optional: true, defaultMode: 0400}
        - {name: scratch, emptyDir: {}}
