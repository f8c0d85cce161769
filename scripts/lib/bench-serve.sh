# shellcheck shell=bash
# The benchmark's part on serve, whose peer is a real control plane on the restored snapshot.
# shellcheck disable=SC2154 # The benchmark sets these.

# A Pod of a usual size and a Secret, as a real API server stores them. Fill copies those.
create_templates() {
  local i containers='' statuses=''
  for i in 1 2; do
    containers+="{name: part-$i, image: images.example/part:v1.$i, ports: [{containerPort: 808$i}], env: [{name: MODE, value: production}, {name: LEVEL, value: info}, {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}],
      livenessProbe: {tcpSocket: {port: 808$i}},
      resources: {limits: {cpu: 500m, memory: 256Mi}}, readinessProbe: {httpGet: {path: /ready, port: 808$i}}},"
    statuses+="{name: part-$i, image: images.example/part:v1.$i, imageID: 'sha256:$(openssl rand -hex 16)', ready: true, restartCount: 0,
      state: {running: {startedAt: '2026-01-02T03:04:05Z'}}},"
  done
  for ((i = 0; i < 60; i++)); do printf -- '---\n{apiVersion: v1, kind: Namespace, metadata: {name: team-%02d}}\n' "$i"; done | kubectl create --filename - >/dev/null
  kubectl --namespace team-00 create serviceaccount default >/dev/null
  kubectl --namespace team-00 create secret generic app-000000 "--from-literal=release=$(openssl rand -hex 3500)" >/dev/null
  printf -- '---\n%s\n' "{apiVersion: v1, kind: Pod, metadata: {name: app-000000, namespace: team-00, labels: {app: web}},
    spec: {nodeName: $NODE, containers: [$containers]}}" | kubectl create --filename - >/dev/null
  kubectl --namespace team-00 patch pod app-000000 --subresource status --type merge --patch "status: {phase: Running, containerStatuses: [$statuses]}" >/dev/null
}

# It is left running.
control_plane_from_snapshot() {
  "$etcdutl" snapshot restore "$SNAPSHOTS"/* --data-dir "$WORK/etcd" --name "$NODE-15686fed" \
    --initial-cluster "$NODE-15686fed=$PEER_URL" --initial-advertise-peer-urls "$PEER_URL" >/dev/null 2>&1
  mv "$WORK/etcd/member" "$SRV/db/etcd"
  start_etcd
  launch_apiserver
  await apiserver kubectl get pods --namespace team-01
}

first_ours() { ours "$1" serve "$SNAPSHOTS"/* -- kubectl get pods --namespace team-01; }
first_peer() {
  local start
  rm -r "$SRV/db/etcd/member" && clear_work
  start=$(millis)
  control_plane_from_snapshot
  echo "$(($(millis) - start))e-3 0" >>"$1"
  stop "$APISERVER_PID" "$ETCD_PID"
}

# Each round asks for a namespace that neither server has been asked for.
later_peer() { timed "$1" kubectl get pods --namespace "team-$((++team))" --output "$form"; }
later_ours() { timed "$1" kubectl --kubeconfig "$WORK/past" get pods --namespace "team-$team" --output "$form"; }

part_serve() {
  local objects server team=10 form
  clean
  renew_etcd
  start_apiserver
  create_templates
  stop "$APISERVER_PID"
  objects=$(fill_etcd 1024 copies)
  "$measured" --config "$CONFIG" save --quiet --no-records
  stop "$ETCD_PID"
  compare "the first kubectl get from serve, 1024 MiB and $objects objects" first

  rm -r "$SRV/db/etcd/member" && clear_work
  control_plane_from_snapshot
  # The real server is at its best once its cache has every object.
  await apiserver kubectl get --raw '/api/v1/pods?resourceVersion=0&labelSelector=none'
  "$measured" --config "$CONFIG" serve --quiet latest --write-kubeconfig "$WORK/past" &
  server=$!
  await apiserver test -e "$WORK/past"
  for form in wide json; do compare "a later list of one namespace, -o $form (the memory is kubectl's)" later; done
  stop "$APISERVER_PID"
  kubectl --kubeconfig "$WORK/past" get pods --all-namespaces --chunk-size 5000 >/dev/null
  awk '/^VmHWM/ { printf "| serve through those, and a list of every Pod | 1 | | | | %d MiB |\n", $2 / 1024 }' "/proc/$server/status"
  stop "$server"
}
