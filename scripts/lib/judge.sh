# shellcheck shell=bash
# The soak's checks. They go by a ledger of the state that etcd was in when each snapshot appeared, and look at the stores
# with ls and rclone, so none of them rests on a verdict of the tool's. Each calls the script's `fail` if it does not hold.

declare -A TAKEN_WHEN=() CLUSTER_OF=()

# note NAME STATE CLUSTER: enters a snapshot that the ledger does not have yet.
note() { : "${TAKEN_WHEN[$1]:=$2}" "${CLUSTER_OF[$1]:=$3}"; }

saved_name() { sed -n 's/.*Snapshot \(.*\) saved\..*/\1/p' "$LOG" | head -n 1; }

names_in() {
  case $1 in
    local) ls -A "$SNAPSHOTS" ;;
    s3) rclone lsf --files-only :s3:backups/demo ;;
  esac
}

# stored STORE NAME: prints the copy as it is stored.
stored() {
  case $1 in
    local) cat "$SNAPSHOTS/$2" ;;
    s3) rclone cat ":s3:backups/demo/$2" ;;
  esac
}

# unzipped STORE NAME: leaves the snapshot in $SANDBOX/plain.
unzipped() {
  stored "$1" "$2" >"$SANDBOX/stored" || return 1
  if [[ $2 == *.zip ]]; then unzip -p "$SANDBOX/stored"; else cat "$SANDBOX/stored"; fi >"$SANDBOX/plain"
}

is_whole() {
  unzipped local "$1" &&
    [[ $(head -c -32 "$SANDBOX/plain" | sha256sum | cut -c 1-64) == $(tail -c 32 "$SANDBOX/plain" | od -An -v -tx1 | tr -d ' \n') ]]
}

# take_stock STATE: lists each store into STORE.now, and all that it ever held into STORE.ever. STORE.ledger has a line for each
# of those, oldest first: the time, the name, the state, and the cluster and series that retention counts it in.
take_stock() {
  local store name stem
  for store in local s3; do
    names_in $store | sort >"$SANDBOX/$store.now"
    touch "$SANDBOX/$store.ever"
    sort -u -o "$SANDBOX/$store.ever" "$SANDBOX/$store.now" "$SANDBOX/$store.ever"
    while read -r name; do note "$name" "$1" "$CLUSTER"; done <"$SANDBOX/$store.now"
    while read -r name; do
      stem=${name%.zip}
      echo "${stem##*-} $name ${TAKEN_WHEN[$name]} ${CLUSTER_OF[$name]} $(series_of "$stem")"
    done <"$SANDBOX/$store.ever" | sort -n >"$SANDBOX/$store.ledger"
  done
}

series_of() { [[ $1 == by-hand* ]] && echo by-hand || echo on-demand; }

# newest_good STORE...
newest_good() {
  local store
  for store; do awk -v cluster="$CLUSTER" '$3 == "healthy" && $4 == cluster' "$SANDBOX/$store.ledger"; done | sort -n | tail -n 1 | cut -d ' ' -f 2
}

# check_exit_code COMMAND STATE VICTIM STATUS
check_exit_code() {
  local command=$1 state=$2 victim=$3 status=$4 undisturbed=0 name
  [[ $status =~ ^(0|1|3|137|143)$ ]] || fail "an exit code that nothing explains"
  if [[ $command == save* && $state != healthy ]]; then
    undisturbed=3
    ((status != 0)) || fail "a bad snapshot passed for a backup"
    ((status != 3)) || grep -q 'is suspect' "$LOG" || fail "it did not say that the snapshot is suspect"
  else
    ! grep -q 'is suspect' "$LOG" || fail "a false alarm"
  fi
  [[ $victim != none ]] || ((status == undisturbed)) || fail "undisturbed, it should exit $undisturbed"
  [[ $command == save* && $status =~ ^(0|3)$ ]] || return 0
  name=$(saved_name)
  is_whole "$name" || fail "the snapshot that it reported is not whole"
  if ((status == 0)) || [[ $victim == none ]]; then
    stored s3 "$name" | cmp -s - "$SNAPSHOTS/$name" || fail "the object differs from the file"
  fi
}

# What retention must keep of the ledger on stdin: of each series the newest good ones of every cluster, and the newest of today's.
due() {
  tac | awk -v keep="$KEEP" -v cluster="$CLUSTER" '
    $4 == cluster && all[$5]++ < keep { print $2 }
    $3 == "healthy" && good[$4, $5]++ < keep { print $2 }' | sort -u
}

check_nothing_is_lost() {
  local store lost
  for store in local s3; do
    lost=$(due <"$SANDBOX/$store.ledger" | comm -23 - "$SANDBOX/$store.now")
    [[ -z $lost ]] || fail "$store has lost $lost"
  done
}

# attributable STORE: its ledger, without what a wiped or damaged etcd gave under the node's former name. Any machine may have
# the ids of an etcd on loopback, so nothing shows whose those are, and they neither count nor go.
attributable() { awk -v node="-$NODE_NAME-" '$3 !~ /wipe|damage/ || index($2, node)' "$SANDBOX/$1.ledger"; }

# check_nothing_is_left_over SERIES: or a tool that never deleted anything would pass.
check_nothing_is_left_over() {
  local store name
  for store in local s3; do
    for name in $(attributable $store | due | comm -13 - "$SANDBOX/$store.now" | grep -xFf <(attributable $store | cut -d ' ' -f 2)); do
      [[ $name != "$1"-* || ${CLUSTER_OF[$name]} != "$CLUSTER" ]] || fail "$store still has $name"
    done
  done
}

check_status() {
  local store
  "${TOOL[@]}" status >"$SANDBOX/status" 2>>"$LOG" || fail "status failed"
  for store in local s3; do
    [[ $(awk -v store=$store '$1 == store { print $NF }' "$SANDBOX/status") == "$(newest_good $store)" ]] || fail "status rests on another than $(newest_good $store) in $store"
  done
}

check_verify() {
  local word location due code=0 due_code=0
  "${TOOL[@]}" verify >"$SANDBOX/verified" 2>>"$LOG" || code=$?
  (($(cat "$SANDBOX"/*.now | wc -l) == $(wc -l <"$SANDBOX/verified"))) || fail "a store holds something that is not listed"
  while read -r word location _; do
    location=${location%:}
    case ${TAKEN_WHEN[${location##*/}]} in
      healthy) due=ok ;;
      damage) due=BAD due_code=1 ;;
      *) due=SUSPECT due_code=1 ;;
    esac
    [[ $word == "$due" ]] || fail "verify says $word of $location, and should say $due"
  done <"$SANDBOX/verified"
  ((code == due_code)) || fail "verify exits $code"
}

# check_latest STORE: of both stores if STORE is empty.
check_latest() {
  local name store
  name=$(newest_good "${1:-local}" "${1:-s3}")
  rm -rf "$SANDBOX/download" && mkdir "$SANDBOX/download"
  "${TOOL[@]}" download latest ${1:+--store "$1"} --to "$SANDBOX/download" >>"$LOG" 2>&1 || fail "download latest failed"
  grep -qxF "$name" "$SANDBOX/local.now" && store=local || store=s3
  unzipped $store "$name"
  cmp -s "$SANDBOX/plain" "$SANDBOX/download/${name%.zip}" || fail "download latest did not give $name"
}
