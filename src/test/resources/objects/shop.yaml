# A namespace as an application would have it.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: sales}}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: clerk, namespace: shop}}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: clerk, namespace: shop}, rules: [{apiGroups: [""], resources: [configmaps], verbs: [get]}]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: clerk, namespace: shop}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: clerk}
    subjects: [{kind: ServiceAccount, name: clerk, namespace: shop}]
  - {apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop}, stringData: {password: shop-hunter2}}
  - {apiVersion: v1, kind: Secret, metadata: {name: clerk, namespace: shop, annotations: {kubernetes.io/service-account.name: clerk}}, type: kubernetes.io/service-account-token}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}, data: {currency: EUR}}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: shop-disk}
    spec: {storageClassName: shop, persistentVolumeReclaimPolicy: Retain, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, nfs: {server: 127.0.0.1, path: /shop}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop}
    spec:
      replicas: 2
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {serviceAccountName: clerk, containers: [{name: web, image: web, securityContext: {allowPrivilegeEscalation: false}}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: idle, namespace: shop}
    spec: {replicas: 0, selector: {matchLabels: {app: idle}}, template: {metadata: {labels: {app: idle}}, spec: {containers: [{name: idle, image: idle}]}}}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db, namespace: shop}
    spec:
      selector: {matchLabels: {app: db}}
      persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
      template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
      volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: shop, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
  - {apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {type: NodePort, selector: {app: web}, ports: [{port: 80}]}}
  - {apiVersion: v1, kind: Service, metadata: {name: db, namespace: shop}, spec: {clusterIP: None, selector: {app: db}}}
  - {apiVersion: batch/v1, kind: CronJob, metadata: {name: report, namespace: shop}, spec: {schedule: "0 0 29 2 *", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: job, image: job}]}}}}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: tools, namespace: shop}, spec: {serviceAccountName: clerk, containers: [{name: tools, image: tools}]}}
  - {apiVersion: shop.example.com/v1, kind: Till, metadata: {name: front, namespace: shop}, spec: {cash: 0}}
