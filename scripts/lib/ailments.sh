# shellcheck shell=bash
# Makes the sandbox's etcd one member of three, and gives it the ailments under which a snapshot is not to be trusted.
# Each has two functions: inflict_X returns once X has taken hold, and cure_X works even if the member has been killed.

# shellcheck disable=SC2034 # For the script that chooses among them.
AILMENTS=(partition wipe damage alarm)
PAGE=$(getconf PAGESIZE)

# create_cluster MIB
create_cluster() {
  local ports=() port
  while ((${#ports[@]} < 6)); do
    port=$(free_port)
    [[ " ${ports[*]} " == *" $port "* ]] || ports+=("$port")
  done
  ETCD_URL=https://127.0.0.1:${ports[0]}
  PEER_URL=http://127.0.0.1:${ports[1]}
  CLIENT_URLS=([2]="http://127.0.0.1:${ports[2]}" [3]="http://127.0.0.1:${ports[3]}")
  PEER_URLS=([2]="http://127.0.0.1:${ports[4]}" [3]="http://127.0.0.1:${ports[5]}")
  OTHER_MEMBERS=,server-2=${PEER_URLS[2]},server-3=${PEER_URLS[3]}
  DATA_DIRS=("$SRV/db/etcd/member" "$SANDBOX"/server-{2,3})
  DB=$SRV/db/etcd/member/snap/db
  start_others
  start_etcd
  "${ETCDCTL[@]}" put /registry/namespaces/kube-system '{"metadata":{"uid":"soak"}}' >/dev/null
  fill_etcd "$1"
  # This leaves no stale copy of a row in the file. etcd only appends rows, so the older half then stay where they are.
  "${ETCDCTL[@]}" --command-timeout 1m defrag >/dev/null
  mapfile -t ROW_OFFSETS < <(LC_ALL=C grep --text --byte-offset --only-matching /filler/ "$DB" | cut -d : -f 1)
  ROW_OFFSETS=("${ROW_OFFSETS[@]:0:${#ROW_OFFSETS[@]}/2}")
}

start_others() {
  local n
  for n in 2 3; do
    ETCD_UNSUPPORTED_ARCH=arm64 etcd --name "server-$n" --data-dir "$SANDBOX/server-$n" \
      --listen-client-urls "${CLIENT_URLS[n]}" --advertise-client-urls "${CLIENT_URLS[n]}" \
      --listen-peer-urls "${PEER_URLS[n]}" --initial-advertise-peer-urls "${PEER_URLS[n]}" \
      --initial-cluster "$NODE-15686fed=$PEER_URL$OTHER_MEMBERS" --heartbeat-interval 20 --election-timeout 200 \
      >>"$SANDBOX/server-$n.log" 2>&1 &
    OTHER_PIDS[n]=$!
  done
}

# Kills servers of this script, and waits until they are gone.
slay() {
  {
    kill -KILL "$@" || true
    wait "$@" || true
  } 2>/dev/null
}

# Returns once the member runs and has caught up with a leader.
revive_member() {
  if kill -0 "$ETCD_PID" 2>/dev/null; then
    await etcd "${ETCDCTL[@]}" --command-timeout 1s endpoint health
  else
    start_etcd
  fi
}

has_no_leader() { "${ETCDCTL[@]}" endpoint status --write-out fields | grep -x '"Leader" : 0'; }

inflict_partition() {
  kill -STOP "${OTHER_PIDS[@]}"
  await etcd has_no_leader
}

cure_partition() { kill -CONT "${OTHER_PIDS[@]}"; }

inflict_wipe() {
  local dir
  slay "$ETCD_PID" "${OTHER_PIDS[@]}"
  for dir in "${!DATA_DIRS[@]}"; do mv "${DATA_DIRS[dir]}" "$SANDBOX/before-wipe-$dir"; done
  start_others
  start_etcd
}

cure_wipe() {
  local dir
  slay "$ETCD_PID" "${OTHER_PIDS[@]}"
  rm -r "${DATA_DIRS[@]}"
  for dir in "${!DATA_DIRS[@]}"; do mv "$SANDBOX/before-wipe-$dir" "${DATA_DIRS[dir]}"; done
  start_others
}

# A running etcd does not look at an old row until it is asked for it, and sends the page as it finds it on disk.
inflict_damage() {
  DAMAGED_PAGE=$((ROW_OFFSETS[RANDOM % ${#ROW_OFFSETS[@]}] / PAGE))
  dd if="$DB" of="$SANDBOX/page" bs="$PAGE" skip=$DAMAGED_PAGE count=1 status=none
  write_page /dev/zero
}

cure_damage() { write_page "$SANDBOX/page"; }

write_page() { dd if="$1" of="$DB" bs="$PAGE" seek="$DAMAGED_PAGE" count=1 conv=notrunc status=none; }

# etcdctl cannot raise an alarm, so this goes through another member's JSON gateway.
set_alarm() {
  curl --silent --fail --max-time 2 "${CLIENT_URLS[2]}/v3/maintenance/alarm" --data '{"action":"'"$1"'","memberID":1,"alarm":"CORRUPT"}'
}

has_alarm() { "${ETCDCTL[@]}" alarm list | grep CORRUPT; }

inflict_alarm() {
  await server-2 set_alarm ACTIVATE
  await etcd has_alarm
}

cure_alarm() { await server-2 set_alarm DEACTIVATE; }
