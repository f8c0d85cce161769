# One object or more of each kind that a bare API server does not make itself. Zeros that mean something are set on purpose.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: zoo}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: keeper, namespace: zoo}, automountServiceAccountToken: false}
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: texts, namespace: zoo, labels: {tier: "007"}, annotations: {note: "<b> & \u2028 é 🦊"}}
    immutable: false
    binaryData: {blob: AAEC/w==, none: ""}
    data:
      empty: ""
      "yes": "no"
      number: "1e1_0"
      octal: "0123"
      sign: "="
      clock: "12:30"
      control: "a\u001b[31mb"
      spaces: "  padded # not a comment: really  "
      tabs: "\tone\n\ttwo \n"
      windows: "one\r\ntwo\r\n"
      zz: "kept\n\n\n"
  - {apiVersion: v1, kind: Secret, metadata: {name: key, namespace: zoo}, stringData: {password: zoo-hunter2, empty: ""}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: lion, namespace: zoo, labels: {tier: cat}}
    spec: &pod
      serviceAccountName: keeper
      terminationGracePeriodSeconds: 0
      securityContext: {runAsUser: 0, supplementalGroups: [0, 5]}
      tolerations: [{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: -1}]
      volumes:
        - {name: scratch, emptyDir: {}}
        - {name: texts, configMap: {name: texts, optional: false, defaultMode: 0}}
        - {name: all, projected: {sources: [{secret: {name: key}}, {downwardAPI: {items: [{path: cpu, resourceFieldRef: {containerName: main, resource: limits.cpu}}]}}]}}
      containers:
        - name: main
          image: lion
          env: [{name: EMPTY, value: ""}, {name: KEY, valueFrom: {secretKeyRef: {name: key, key: password}}}]
          ports: [{name: web, containerPort: 80}]
          resources: {limits: {cpu: 500m, memory: 1Gi}}
          readinessProbe: {httpGet: {port: web}}
          livenessProbe: {grpc: {port: 81}}
          securityContext: {allowPrivilegeEscalation: false}
  - {apiVersion: v1, kind: PodTemplate, metadata: {name: cub, namespace: zoo}, template: &template {metadata: {labels: &labels {app: cub}}, spec: *pod}}
  - {apiVersion: v1, kind: ReplicationController, metadata: {name: old, namespace: zoo}, spec: {replicas: 0, template: *template}}
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: idle, namespace: zoo}, spec: {replicas: 0, selector: {matchLabels: *labels}, template: *template, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 50%}}}}
  - {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: guard, namespace: zoo}, spec: {selector: {matchLabels: *labels}, template: *template}}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: pride, namespace: zoo}
    spec:
      replicas: 0
      selector: {matchLabels: *labels}
      template: *template
      volumeClaimTemplates: [{metadata: {name: den}, spec: &claim {accessModes: [ReadWriteOnce], storageClassName: "", resources: {requests: {storage: 9Ti}}}}]
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: waiting, namespace: zoo}, spec: *claim}
  - {apiVersion: v1, kind: PersistentVolume, metadata: {name: spare}, spec: {storageClassName: spare, accessModes: [ReadWriteMany], capacity: {storage: 1Gi}, nfs: {server: 127.0.0.1, path: /}}}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: feed, namespace: zoo}
    spec: &job {backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: food}]}}}
  - {apiVersion: batch/v1, kind: CronJob, metadata: {name: feed, namespace: zoo}, spec: {schedule: "0 0 1 1 *", successfulJobsHistoryLimit: 0, jobTemplate: {spec: *job}}}
  - {apiVersion: v1, kind: Service, metadata: {name: gate, namespace: zoo}, spec: {type: NodePort, ports: [{port: 80, targetPort: web}]}}
  - {apiVersion: v1, kind: Service, metadata: {name: away, namespace: zoo}, spec: {type: ExternalName, externalName: example.com}}
  - {apiVersion: v1, kind: Endpoints, metadata: {name: gate, namespace: zoo}, subsets: [{addresses: [{ip: 10.0.0.1}], ports: [{port: 80}]}]}
  - {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: none, namespace: zoo}, addressType: IPv4, endpoints: []}
  - {apiVersion: v1, kind: Event, metadata: {name: roar, namespace: zoo}, involvedObject: {kind: Pod, name: lion, namespace: zoo}, reason: Roar}
  - {apiVersion: v1, kind: LimitRange, metadata: {name: limits, namespace: zoo}, spec: {limits: [{type: Container, max: {cpu: "64"}}]}}
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: zoo}, spec: {hard: {count/gizmos.example.org: "0"}}}
  - {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {daemonEndpoints: {kubeletEndpoint: {Port: 10250}}, capacity: {cpu: "2"}}}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: idle, namespace: zoo}
    spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: idle}, behavior: {scaleUp: {stabilizationWindowSeconds: 0}}}
  - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: budget, namespace: zoo}, spec: {maxUnavailable: 0, selector: {}}}
  - {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: turn, namespace: zoo}, spec: {holderIdentity: "", renewTime: "2026-01-02T03:04:05.000060Z"}}
  - {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: front}, spec: {controller: example.com/front}}
  - {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: gate, namespace: zoo}, spec: {rules: [{host: example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: gate, port: {number: 80}}}}]}}]}}
  - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: open, namespace: zoo}, spec: {podSelector: {}, ingress: [{}]}}
  - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: cage}, handler: cage}
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: lowly}, value: -10}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: "no rights: é", namespace: zoo}}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: spare}, provisioner: example.com/disk, allowVolumeExpansion: false}
  - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {attachRequired: false}}
  - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: n1}, spec: {drivers: []}}
  - {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: room, namespace: zoo}, storageClassName: spare, capacity: "0"}
  - {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: spare}, spec: {attacher: disk.example.com, nodeName: n1, source: {persistentVolumeName: spare}}}
  - {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: {name: fast}, driverName: disk.example.com, parameters: {iops: "0"}}
  - {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}, spec: {config: [{opaque: {driver: gpu.example.com, parameters: {share: 0.5}}}]}}
  - {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: gpu, namespace: zoo}, spec: &devices {devices: {requests: [{name: one, exactly: {deviceClassName: gpu}}]}}}
  - {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: gpu, namespace: zoo}, spec: {spec: *devices}}
  - {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: gpus}, spec: {driver: gpu.example.com, allNodes: true, pool: {name: all, generation: 0, resourceSliceCount: 1}, devices: [{name: first, attributes: {index: {int: 0}, busy: {bool: false}}}]}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata: {name: never}
    webhooks: &webhooks
      - {name: never.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "https://127.0.0.1:1/"}, rules: [&rule {apiGroups: [example.org], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]}
  - {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: never}, webhooks: *webhooks}
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: never}, spec: {matchConstraints: {resourceRules: [*rule]}, variables: [{name: ok, expression: "true"}], validations: [{expression: variables.ok}]}}
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: never}, spec: {policyName: never, validationActions: [Deny]}}
  - {apiVersion: example.com/v1, kind: Gadget, metadata: {name: horn}, spec: {colour: red, weight: 0.25}}
  - {apiVersion: example.com/v1, kind: Gizmo, metadata: {name: bell, namespace: zoo}}
  - {apiVersion: example.com/v1, kind: Widget, metadata: {name: ball, namespace: zoo}, spec: {size: 9007199254740993, nothing: null, list: [], deep: {zero: 0}}}
