# Objects whose rows in kubectl's tables each take another branch. It is applied twice: the second time to their status.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata: {name: running, namespace: zoo, labels: {tier: dog}}
    spec: &pod
      serviceAccountName: keeper
      nodeName: n2
      readinessGates: [{conditionType: example.com/fed}, {conditionType: example.com/washed}]
      initContainers: [{name: setup, image: a}, {name: side, image: b, restartPolicy: Always}]
      containers: [{name: one, image: c}, {name: two, image: d}]
    status:
      phase: Running
      podIP: 10.42.0.7
      podIPs: [{ip: 10.42.0.7}]
      conditions: [{type: Ready, status: "True"}, {type: example.com/fed, status: "True"}]
      initContainerStatuses: &inits
        - {name: setup, image: a, imageID: a, ready: true, restartCount: 7, state: {terminated: {exitCode: 0}}}
        - {name: side, image: b, imageID: b, ready: true, started: true, restartCount: 1, state: {running: {}}}
      containerStatuses:
        - &one {name: one, image: c, imageID: c, ready: true, restartCount: 2, state: {running: {}}, lastState: {terminated: {exitCode: 1, finishedAt: "2026-01-02T03:04:05Z"}}}
        - {name: two, image: d, imageID: d, ready: true, restartCount: 0, state: {running: {}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: crashing, namespace: zoo}, spec: *pod, status: {phase: Running, initContainerStatuses: *inits, containerStatuses: [*one, {name: two, image: d, imageID: d, ready: false, restartCount: 9, state: {waiting: {reason: CrashLoopBackOff}}}]}}
  - {apiVersion: v1, kind: Pod, metadata: {name: half-done, namespace: zoo}, spec: *pod, status: {phase: Running, initContainerStatuses: *inits, containerStatuses: [*one, &done {name: two, image: d, imageID: d, ready: false, restartCount: 0, state: {terminated: {exitCode: 0, reason: Completed}}}]}}
  - {apiVersion: v1, kind: Pod, metadata: {name: signalled, namespace: zoo}, spec: *pod, status: {phase: Failed, containerStatuses: [{name: one, image: c, imageID: c, ready: false, restartCount: 0, state: {terminated: {exitCode: 137, signal: 9}}}, *done]}}
  - {apiVersion: v1, kind: Pod, metadata: {name: evicted, namespace: zoo}, spec: *pod, status: {phase: Failed, reason: Evicted}}
  - {apiVersion: v1, kind: Pod, metadata: {name: starting, namespace: zoo}, spec: *pod, status: {initContainerStatuses: [{name: setup, image: a, imageID: a, ready: true, restartCount: 3, state: {terminated: {exitCode: 0}}}, {name: side, image: b, imageID: b, ready: false, restartCount: 0, state: {waiting: {reason: PodInitializing}}}]}}
  - {apiVersion: v1, kind: Pod, metadata: {name: stuck, namespace: zoo}, spec: *pod, status: {initContainerStatuses: [{name: setup, image: a, imageID: a, ready: false, restartCount: 4, state: {terminated: {exitCode: 2}}}], containerStatuses: [{name: one, image: c, imageID: c, ready: false, restartCount: 0, state: {waiting: {reason: PodInitializing}}}]}}
  - {apiVersion: v1, kind: Pod, metadata: {name: leaving, namespace: zoo, finalizers: [example.com/hold]}, spec: *pod, status: {phase: Running}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, labels: {node-role.kubernetes.io/etcd: "true", node-role.kubernetes.io/control-plane: "", kubernetes.io/role: etcd}}
    spec: {unschedulable: true}
    status:
      conditions: [{type: Ready, status: "False"}]
      addresses: [{type: Hostname, address: n2}, {type: InternalIP, address: 10.0.0.2}, {type: ExternalIP, address: 192.0.2.2}]
      nodeInfo: {kubeletVersion: v1.34.3+k3s1, osImage: Some OS, kernelVersion: 6.1.0, containerRuntimeVersion: "containerd://2.0", architecture: amd64}
  - {apiVersion: v1, kind: Service, metadata: {name: balanced, namespace: zoo}, spec: {type: LoadBalancer, externalIPs: [192.0.2.9], selector: {b: "2", a: "1"}, ports: [{name: a, port: 80}, {name: b, port: 53, protocol: UDP}]}, status: &balancer {loadBalancer: {ingress: [{hostname: a-rather-long-name.example.com}, {ip: 192.0.2.1}]}}}
  - {apiVersion: v1, kind: Service, metadata: {name: waiting, namespace: zoo}, spec: {type: LoadBalancer, ports: [{port: 80}]}}
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: many, namespace: zoo}
    spec: {ingressClassName: front, tls: [{hosts: [a.example.com]}], rules: [{host: a.example.com}, {}, {host: b.example.com}, {host: c.example.com}, {host: d.example.com}]}
    status: *balancer
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: busy, namespace: zoo}
    spec:
      maxReplicas: 9
      scaleTargetRef: &target {apiVersion: apps/v1, kind: StatefulSet, name: pride}
      metrics:
        - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}
        - {type: External, external: {metric: {name: queue}, target: {type: AverageValue, averageValue: "30"}}}
        - {type: Pods, pods: {metric: {name: hits}, target: {type: AverageValue, averageValue: 1k}}}
    status: {desiredReplicas: 2, currentReplicas: 2, currentMetrics: [{type: Resource, resource: {name: cpu, current: {averageUtilization: 75}}}]}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: odd, namespace: zoo}
    spec:
      maxReplicas: 9
      scaleTargetRef: *target
      metrics:
        - {type: ContainerResource, containerResource: {name: memory, container: one, target: {type: AverageValue, averageValue: 1Gi}}}
        - {type: Object, object: {describedObject: *target, metric: {name: hits}, target: {type: Value, value: 2k}}}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: resting, namespace: zoo}
    spec: {suspend: true, parallelism: 3, template: {spec: {restartPolicy: Never, containers: [{name: main, image: food}]}}}
    status: {conditions: [{type: Suspended, status: "True"}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: picky, namespace: zoo}
    spec:
      selector: {matchLabels: {z: a}, matchExpressions: [{key: b, operator: In, values: ["y", x]}, {key: a, operator: DoesNotExist}]}
      template: {metadata: {labels: {z: a, b: x}}, spec: *pod}
    status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1}
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: both, namespace: default}, spec: {hard: &hard {limits.cpu: "4", pods: "9", requests.memory: 1Gi}}, status: {hard: *hard, used: {pods: "2"}}}
  - {apiVersion: v1, kind: PersistentVolume, metadata: {name: taken}, spec: {accessModes: [ReadWriteMany, ReadWriteOnce], capacity: {storage: 2Gi}, nfs: {server: 127.0.0.1, path: /}, claimRef: {namespace: zoo, name: bound}}, status: {phase: Bound}}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: bound, namespace: zoo}, spec: {volumeName: taken, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}, status: {phase: Bound, accessModes: [ReadWriteOnce], capacity: {storage: 2Gi}}}
  - apiVersion: example.com/v1
    kind: Dial
    metadata: {name: front, namespace: zoo, labels: {app.kubernetes.io/name: dial}}
    spec: {count: 2.7, ratio: 0.25, "on": true, since: "2026-01-02T03:04:05Z", hosts: [a, b, c], map: {b: 1, a: [x]}, note: "two\nlines"}
    status: {conditions: [{type: Synced, status: "False", weight: 1}, {type: Ready, status: "True", weight: 5}]}
  - {apiVersion: example.com/v1, kind: Dial, metadata: {name: bare, namespace: zoo}, spec: {count: many, since: soon}}
