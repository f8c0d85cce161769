# More rows for kubectl's tables, of kinds that have no status.
apiVersion: v1
kind: List
items:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: dials.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Dial, plural: dials}
      versions:
        - name: v1
          served: true
          storage: true
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
          subresources: {status: {}}
          additionalPrinterColumns:
            - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
            - {name: Heavy, type: string, jsonPath: '.status.conditions[?(@.weight > 2)].type'}
            - {name: Other, type: string, jsonPath: ".status.conditions[?(@.type != 'Ready')].type"}
            - {name: App, type: string, jsonPath: '.metadata.labels.app\.kubernetes\.io/name'}
            - {name: Quoted, type: string, jsonPath: ".metadata.labels['app\\.kubernetes\\.io/name']"}
            - {name: Count, type: integer, jsonPath: .spec.count}
            - {name: Ratio, type: number, jsonPath: .spec.ratio}
            - {name: "On", type: boolean, jsonPath: .spec.on}
            - {name: Since, type: date, jsonPath: .spec.since}
            - {name: Hosts, type: string, jsonPath: .spec.hosts, priority: 1}
            - {name: Any host, type: string, jsonPath: ".spec.hosts[*]", priority: 2}
            - {name: Last, type: string, jsonPath: ".spec.hosts[-1:]"}
            - {name: Beyond, type: string, jsonPath: ".spec.hosts[7]"}
            - {name: Deep, type: string, jsonPath: .status..weight}
            - {name: Map, type: string, jsonPath: .spec.map}
            - {name: Note, type: string, jsonPath: .spec.note}
  - {apiVersion: v1, kind: Endpoints, metadata: {name: many, namespace: zoo}, subsets: [{addresses: [{ip: 10.0.0.1}, {ip: "2001:db8::1"}], ports: [{name: a, port: 80}, {name: b, port: 81}]}]}
  - {apiVersion: v1, kind: Event, metadata: {name: often, namespace: zoo}, involvedObject: {apiVersion: v1, kind: Pod, name: running, namespace: zoo, fieldPath: "spec.containers{one}"}, type: Warning, reason: BackOff, message: " again ", count: 7, source: {component: kubelet, host: n2}, firstTimestamp: "2026-01-02T03:04:05Z"}
  - {apiVersion: events.k8s.io/v1, kind: Event, metadata: {name: newer, namespace: zoo}, regarding: {apiVersion: v1, kind: Pod, name: running, namespace: zoo}, type: Normal, reason: Fed, action: Feed, reportingController: example.com/keeper, reportingInstance: one, eventTime: "2026-01-02T03:04:05.000000Z", series: {count: 3, lastObservedTime: "2026-02-02T03:04:05.000000Z"}}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: usual, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}, provisioner: example.com/disk, allowVolumeExpansion: true}
  - {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: back}, spec: {controller: example.com/back, parameters: {apiGroup: example.com, kind: Gadget, name: horn}}}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: staff, namespace: zoo}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}, subjects: [{kind: User, name: a}, {kind: User, name: b}, {kind: Group, name: g}, {kind: ServiceAccount, name: keeper, namespace: zoo}]}
