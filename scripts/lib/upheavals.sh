# shellcheck shell=bash
# What happens around the soak's node between its rounds: other writers in its stores, a new name and a new cluster.

# A plain etcd on another machine, which saves into the same folder and the same series.
create_neighbour() {
  local client peer
  client=http://127.0.0.1:$(free_port)
  peer=http://127.0.0.1:$(free_port)
  ETCD_UNSUPPORTED_ARCH=arm64 etcd --name dns --data-dir "$SANDBOX/dns" --listen-client-urls "$client" --advertise-client-urls "$client" \
    --listen-peer-urls "$peer" --initial-advertise-peer-urls "$peer" --initial-cluster "dns=$peer" >>"$SANDBOX/dns.log" 2>&1 &
  await dns etcdctl --endpoints "$client" put /dns/zone example
  mkdir "$SANDBOX/dns-snapshots"
  NEIGHBOUR=("${TOOL[0]}" --distro etcd --node-name dns --dir "$SANDBOX/dns-snapshots" --endpoints "$client" "${S3_FLAGS[@]}" --snapshot-retention "$KEEP")
}

neighbour_saves() {
  local name
  "${NEIGHBOUR[@]}" save --prune 2>"$LOG" || fail "the neighbour's save failed"
  name=$(saved_name)
  note "$name" healthy dns
  "${NEIGHBOUR[@]}" download latest --store s3 --to - 2>>"$LOG" | cmp -s - "$SANDBOX/dns-snapshots/$name" || fail "the neighbour was given another's snapshot"
}

# server_saves STORE STATE: as k3s does, but without even its marks.
server_saves() {
  local second=$((EPOCHSECONDS + 2)) name
  name=on-demand-$NODE_NAME-$second
  "${ETCDCTL[@]}" snapshot save "$SANDBOX/$name" >"$LOG" 2>&1 || fail "etcdctl could not save"
  case $1 in
    local) mv "$SANDBOX/$name" "$SNAPSHOTS" ;;
    s3) rclone move "$SANDBOX/$name" :s3:backups/demo ;;
  esac
  note "$name" "$2" "$CLUSTER"
  # No snapshot of the tool's may get the same second, or an earlier one.
  until ((EPOCHSECONDS > second)); do sleep 0.1; done
}

rename_node() {
  NODE_NAME=server-1r$1
  TOOL+=(--node-name "$NODE_NAME")
}

# etcd keeps its ids, as it does when kubeadm is run again at the same addresses.
reinstall() {
  CLUSTER=soak-$1
  await etcd "${ETCDCTL[@]}" put /registry/namespaces/kube-system '{"metadata":{"uid":"'"$CLUSTER"'"}}'
}
