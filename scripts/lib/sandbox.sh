# shellcheck shell=bash
# A throwaway k3s-shaped server on loopback: a real etcd over mutual TLS, MinIO and kube-apiserver.
# Everything lies under $SANDBOX, and goes when the script ends.

NODE=server-1
S3_USER=sandbox-user
S3_PASSWORD=sandbox-password

sandbox_create() {
  need_any openssl
  SANDBOX=$(mktemp -d "${TMPDIR:-/tmp}/etcd-snapshot.XXXXXX")
  trap sandbox_destroy EXIT
  trap 'exit 130' INT TERM
  DATA=$SANDBOX/k3s
  SRV=$DATA/server
  TLS=$SRV/tls/etcd
  CONFIG=$SANDBOX/config.yaml
  PLAIN_CONFIG=$SANDBOX/plain.yaml
  mkdir -p "$TLS" "$SRV/cred" "$SRV/db/etcd" "$DATA/agent" "$SANDBOX/ports"

  # Nothing here may reach a real cluster, bucket, proxy or metadata service.
  unset "${!AWS_@}" "${!ETCDCTL_@}" "${!K3S_@}" "${!RKE2_@}" {HTTP,HTTPS,ALL}_PROXY {http,https,all}_proxy
  export AWS_EC2_METADATA_DISABLED=true KUBECONFIG=$SRV/cred/admin.kubeconfig KUBECACHEDIR=$SANDBOX/kubectl

  openssl ecparam -name prime256v1 -genkey -noout -out "$TLS/server-ca.key"
  openssl req -x509 -key "$TLS/server-ca.key" -subj /CN=etcd-server-ca -days 365 -out "$TLS/server-ca.crt"
  issue_certificate "$TLS/server-client" /CN=etcd-server
  issue_certificate "$TLS/client" /CN=etcd-client
  issue_certificate "$DATA/agent/client-kubelet" "/O=system:nodes/CN=system:node:$NODE"
  printf 'K10%064d::server:sandbox-token\n' 0 >"$SRV/token"
  printf '%s' "$NODE-15686fed" >"$SRV/db/etcd/name"
  echo "data-dir: $DATA" >"$CONFIG"
  # No k3s runs here to do a reset, so a restore takes the sandbox's etcd for a plain one.
  printf 'distro: etcd\nnode-name: %s\netcd-snapshot-dir: %s\n' "$NODE" "$SRV/db/snapshots" >"$PLAIN_CONFIG"
}

sandbox_destroy() {
  local pids
  pids=$(jobs -p)
  {
    # shellcheck disable=SC2086 # One word for each process.
    [[ -z $pids ]] || kill -KILL $pids || true
    wait
  } 2>/dev/null
  rm -rf "$SANDBOX"
}

# As k3s writes them: a SEC1 key, and a leaf followed by its CA.
issue_certificate() {
  openssl ecparam -name prime256v1 -genkey -noout -out "$1.key"
  openssl req -new -key "$1.key" -subj "$2" |
    openssl x509 -req -CA "$TLS/server-ca.crt" -CAkey "$TLS/server-ca.key" -set_serial "$RANDOM$RANDOM" -days 365 \
      -extfile <(printf 'subjectAltName=IP:127.0.0.1,DNS:localhost\nextendedKeyUsage=serverAuth,clientAuth\n') -out "$1.crt" 2>/dev/null
  cat "$TLS/server-ca.crt" >>"$1.crt"
}

# Below the range from which the kernel picks ports for clients. A directory marks each, since its server may have yet to listen.
free_port() {
  local port
  while port=$((10000 + RANDOM % 20000)) && { is_listening "$port" || ! mkdir "$SANDBOX/ports/$port" 2>/dev/null; }; do
    [[ -d $SANDBOX/ports ]] || return
  done
  echo "$port"
}

is_listening() { (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# It needs bash 5.
millis() { echo $((${EPOCHREALTIME/[.,]/} / 1000)); }

# await NAME COMMAND...: waits a minute at most for a server, whose log is $SANDBOX/NAME.log.
await() {
  local name=$1 deadline=$((SECONDS + 60))
  shift
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || die "$name did not start: $(tail -n 5 "$SANDBOX/$name.log")"
    sleep 0.1
  done
}

# The start functions can be called again after a kill, and then reuse their ports and data.
start_etcd() {
  ETCD_URL=${ETCD_URL:-https://127.0.0.1:$(free_port)}
  PEER_URL=${PEER_URL:-http://127.0.0.1:$(free_port)}
  ETCDCTL=(etcdctl --endpoints "$ETCD_URL" --cacert "$TLS/server-ca.crt" --cert "$TLS/client.crt" --key "$TLS/client.key")
  cat >"$SRV/db/etcd/config" <<YAML
name: $NODE-15686fed
data-dir: $SRV/db/etcd
listen-client-urls: $ETCD_URL
advertise-client-urls: $ETCD_URL
listen-peer-urls: $PEER_URL
initial-advertise-peer-urls: $PEER_URL
initial-cluster: $NODE-15686fed=$PEER_URL${OTHER_MEMBERS:-}
heartbeat-interval: 20
election-timeout: 200
quota-backend-bytes: 8589934592
client-transport-security:
  cert-file: $TLS/server-client.crt
  key-file: $TLS/server-client.key
  trusted-ca-file: $TLS/server-ca.crt
  client-cert-auth: true
YAML
  # etcd 3.4 wants to be told that it may run on arm64.
  ETCD_UNSUPPORTED_ARCH=arm64 etcd --config-file "$SRV/db/etcd/config" >>"$SANDBOX/etcd.log" 2>&1 &
  # shellcheck disable=SC2034 # For scripts that kill it.
  ETCD_PID=$!
  await etcd "${ETCDCTL[@]}" endpoint health
}

start_minio() {
  S3_PORT=${S3_PORT:-$(free_port)}
  # shellcheck disable=SC2034 # For the scripts' commands.
  S3_FLAGS=(--s3 --s3-endpoint "http://127.0.0.1:$S3_PORT" --s3-bucket backups --s3-folder demo --s3-access-key "$S3_USER" --s3-secret-key "$S3_PASSWORD")
  mkdir -p "$SANDBOX/minio/backups"
  MINIO_ROOT_USER=$S3_USER MINIO_ROOT_PASSWORD=$S3_PASSWORD MINIO_UPDATE=off MINIO_BROWSER=off \
    minio server --quiet --address "127.0.0.1:$S3_PORT" --certs-dir "$SANDBOX/minio-certs" "$SANDBOX/minio" >>"$SANDBOX/minio.log" 2>&1 &
  # shellcheck disable=SC2034 # For scripts that kill it.
  MINIO_PID=$!
  await minio minio_is_ready
}

# sandbox_stores NAME RECIPIENT...: prints the node's config, with an encrypted store in MinIO for each pair.
sandbox_stores() {
  cat "$CONFIG"
  echo stores:
  while (($# > 0)); do
    echo "  $1: {s3-endpoint: 'http://127.0.0.1:$S3_PORT', s3-bucket: backups, s3-folder: $1, s3-access-key: $S3_USER,
    s3-secret-key: $S3_PASSWORD, encrypt-to: $2, include-keys: true}"
    shift 2
  done
}

# start_journal PROGRAM [FLAG...] runs a journal, whose log is $SANDBOX/journal.log. It does not wait.
start_journal() {
  "$@" journal 2>>"$SANDBOX/journal.log" &
  # shellcheck disable=SC2034 # For scripts that kill it.
  JOURNAL_PID=$!
}

etcd_revision() { "${ETCDCTL[@]}" endpoint status --write-out json | jq '.[0].Status.header.revision'; }

# journal_has REVISION PROGRAM [FLAG...]: whether the newest span in every store ends there.
journal_has() {
  { "${@:2}" status --output json 2>/dev/null || true; } | jq --exit-status "(.journal // [{}]) | all(.spans[-1].toRevision == $1)"
}

minio_is_ready() (
  exec 3<>"/dev/tcp/127.0.0.1/$S3_PORT"
  printf 'GET /minio/health/cluster HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n' >&3
  read -r reply <&3
  [[ $reply == *" 200 "* ]]
)

# It does not wait.
launch_apiserver() {
  local port
  port=$(free_port)
  issue_certificate "$SRV/tls/client-admin" /O=system:masters/CN=system:admin
  cat >"$KUBECONFIG" <<YAML
apiVersion: v1
kind: Config
current-context: Default
clusters:
- name: local
  cluster:
    server: https://127.0.0.1:$port
    certificate-authority: $TLS/server-ca.crt
contexts:
- name: Default
  context: {cluster: local, user: user}
users:
- name: user
  user:
    client-certificate: $SRV/tls/client-admin.crt
    client-key: $SRV/tls/client-admin.key
YAML
  kube-apiserver --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$port" --endpoint-reconciler-type none \
    --etcd-servers "$ETCD_URL" --etcd-cafile "$TLS/server-ca.crt" --etcd-certfile "$TLS/client.crt" --etcd-keyfile "$TLS/client.key" \
    --tls-cert-file "$TLS/server-client.crt" --tls-private-key-file "$TLS/server-client.key" --client-ca-file "$TLS/server-ca.crt" \
    --service-account-issuer sandbox --service-account-key-file "$TLS/client.key" --service-account-signing-key-file "$TLS/client.key" \
    --service-cluster-ip-range 10.43.0.0/16 --authorization-mode RBAC >>"$SANDBOX/apiserver.log" 2>&1 &
  # shellcheck disable=SC2034 # For scripts that kill it.
  APISERVER_PID=$!
}

start_apiserver() {
  launch_apiserver
  await apiserver kubectl get --raw /readyz
  kubectl create --filename "$ROOT/src/test/resources/etcdsnapshotfile-crd.yaml" --filename - >/dev/null <<YAML
apiVersion: v1
kind: Node
metadata:
  name: $NODE
  labels: {node-role.kubernetes.io/etcd: "true"}
  annotations: {etcd.k3s.cattle.io/node-name: $NODE-15686fed}
YAML
  await apiserver kubectl get etcdsnapshotfile
}

# Enough controllers to run workloads as far as Pods, and to empty a namespace that is deleted.
start_controllers() {
  kube-controller-manager --kubeconfig "$KUBECONFIG" --secure-port 0 --leader-elect=false \
    --controllers deployment-controller,replicaset-controller,serviceaccount-controller,namespace-controller,garbage-collector-controller \
    >>"$SANDBOX/controllers.log" 2>&1 &
  await controllers kubectl get serviceaccount default
}

# applications COUNT prints the namespace "many", and five objects in it for each application.
applications() {
  local i template
  read -r -d '' template <<'JSON' || true
{"apiVersion": "v1", "kind": "ServiceAccount", META}
{"apiVersion": "v1", "kind": "ConfigMap", META, "data": {"settings": "SETTINGS"}}
{"apiVersion": "v1", "kind": "Secret", META, "stringData": {"password": "APP"}}
{"apiVersion": "v1", "kind": "Service", META, "spec": {"clusterIP": "None", "selector": {"app": "APP"}, "ports": [{"port": 80}]}}
{"apiVersion": "apps/v1", "kind": "Deployment", META, "spec": {"selector": {"matchLabels": {"app": "APP"}},
  "template": {"metadata": {"labels": {"app": "APP"}},
    "spec": {"serviceAccountName": "APP", "containers": [{"name": "app", "image": "app", "envFrom": [{"secretRef": {"name": "APP"}}]}]}}}}
JSON
  template=${template//META/'"metadata": {"namespace": "many", "name": "APP", "labels": {"app": "APP"}}'}
  template=${template/SETTINGS/$(printf '%0700d' 0)}
  echo '{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "many"}}'
  for ((i = 0; i < $1; i++)); do echo "${template//APP/app-$i}"; done
}

# No controller is there to empty that namespace, so it is taken out of etcd.
remove_applications() {
  local directory
  for directory in serviceaccounts configmaps secrets services/specs deployments; do
    "${ETCDCTL[@]}" del --prefix "/registry/$directory/many/" >/dev/null
  done
  "${ETCDCTL[@]}" del /registry/namespaces/many >/dev/null
}

# fill_etcd MIB grows etcd's database to that size, with objects that compress as a cluster's do.
# fill_etcd MIB objects does so under /registry, and fill_etcd COUNT changes rewrites so many of those.
# fill_etcd MIB copies does so with copies of two real objects, and prints how many it has made.
# fill_etcd COUNT keys writes so many small ones.
# fill_etcd COUNT pods|heartbeats [RATE] makes so many revisions, and prints how many that were each second.
fill_etcd() {
  "$JAVA_HOME/bin/java" --sun-misc-unsafe-memory-access=allow --enable-native-access=ALL-UNNAMED -XX:+UseSerialGC \
    --class-path "$ROOT/target/etcd-snapshot.jar" "$ROOT/scripts/lib/Fill.java" "$ETCD_URL" "$TLS" "$@"
}
