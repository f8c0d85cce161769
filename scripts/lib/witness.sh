# shellcheck shell=bash
# What scripts/soak-journal knows without the tool: the state at each revision, and when each write was made.
# A history lasts from one restore to the next, and is named by the millisecond at which it began.

begin_history() {
  HISTORY=$SANDBOX/histories/$(millis)
  mkdir -p "$HISTORY"
  touch "$HISTORY/writes"
  NOTED=''
}

history_at() { find "$SANDBOX/histories" -mindepth 1 -maxdepth 1 | sort | awk -F / -v time="$1" '$NF <= time' | tail -n 1; }

# Notes when a write was begun, when it was confirmed, and its revision. One that a kill cuts off is not noted.
write() {
  local began reply
  began=$(millis)
  reply=$("${ETCDCTL[@]}" --dial-timeout 1s --command-timeout 1s "$@" --write-out json 2>/dev/null) || return 0
  [[ $reply =~ \"revision\":([0-9]+) ]]
  # A deletion of nothing makes no revision.
  [[ $1 == del && $reply != *'"deleted"'* ]] || echo "$began $(millis) ${BASH_REMATCH[1]}" >>"$HISTORY/writes"
}

write_once() { write put /once "$EPOCHREALTIME"; }

# write_some SEED
write_some() {
  local dice=$1
  for _ in {1..16}; do
    dice=$((dice * 48271 % 2147483647 + 1))
    case $((dice % 6)) in
      0) write del --prefix "/$((dice / 7 % 4))/" ;;
      1) write txn <<<$'\n'"put /0/$dice $dice"$'\n'"put /1/a $dice"$'\n'"del /2/a"$'\n\n' ;;
      *) write put "/$((dice / 7 % 4))/a" "$dice" ;;
    esac
    sleep "$((dice / 31 % 200))e-3"
  done
}

# state_of ETCDCTL...: every key, with its value, its revisions and its version.
state_of() { "$@" get / --prefix --write-out json | sed 's/^{"header":{[^}]*}//'; }

note_states() {
  local revision last
  last=$(etcd_revision)
  # A restored etcd has revisions from before the first that was written to it, which no journal can have of it.
  for ((revision = ${NOTED:-$last}; revision <= last; revision++)); do
    state_of etcdctl_at $revision >"$HISTORY/$revision"
  done
  NOTED=$((last + 1))
}

etcdctl_at() { "${ETCDCTL[@]}" "${@:2}" --rev "$1"; }

restore_into() {
  rm -rf "$SANDBOX/restored"
  etcdctl snapshot restore "$@" --data-dir "$SANDBOX/restored" >/dev/null 2>&1
}

# check_moment HISTORY STORE FLAG...: has another etcd serve what the tool builds, and sets REVISION.
check_moment() {
  local url pid served
  rm -f "$SANDBOX/moment"
  "${TOOL[@]}" download latest --identity "$SANDBOX/key" --to "$SANDBOX/moment" --store "${@:2}" >"$SANDBOX/download.log" 2>&1 ||
    fail "${*:2} cannot be built: $(<"$SANDBOX/download.log")"
  ! grep -v 'may be of another history' "$SANDBOX/download.log" | grep level=warning || fail "${*:2} is not exact"
  REVISION=$(sed -n 's/.*Using revision \([0-9]*\) .*/\1/p' "$SANDBOX/download.log")
  restore_into "$SANDBOX/moment"
  url=http://127.0.0.1:$(free_port)
  ETCD_UNSUPPORTED_ARCH=arm64 etcd --data-dir "$SANDBOX/restored" --listen-client-urls "$url" --advertise-client-urls "$url" \
    --listen-peer-urls "http://127.0.0.1:$(free_port)" --heartbeat-interval 10 --election-timeout 50 >"$SANDBOX/trial.log" 2>&1 &
  pid=$!
  await trial grep -q 'ready to serve client requests' "$SANDBOX/trial.log"
  served=$(state_of etcdctl --endpoints "$url")
  stop KILL $pid
  [[ $served == "$(<"$1/$REVISION")" ]] || fail "${*:2} is not what etcd held at revision $REVISION"
  count "moments that etcd served"
}

# check_span STORE SPAN WHERE: tries a revision and a time of it. WHERE is from 0, its start, to 32767, its end.
check_span() {
  local kind from to first last history revision time
  read -r kind from to first last < <(jq --raw-output '"\(.kind) \(.from) \(.to) \(.fromRevision) \(.toRevision)"' <<<"$2")
  from=$(date --date "$from" +%s%3N) to=$(date --date "$to" +%s%3N)
  history=$(history_at "$from")
  revision=$((first + (last - first) * $3 / 32767))
  # Where a later history has that revision too, it means that one.
  if jq --exit-status --slurp "map(select(.kind != \"gap\" and .fromRevision <= $revision and .toRevision >= $revision))[-1] == $2" \
    "$SANDBOX/spans" >/dev/null; then
    check_moment "$history" "$1" --at-revision $revision
    ((REVISION == revision)) || fail "revision $revision was given as $REVISION"
  fi
  [[ $kind == exact ]] || return 0
  time=$((from + (to - from) * $3 / 32767))
  check_moment "$history" "$1" --at "$(date --utc --date "@${time::-3}.${time: -3}" +%FT%T.%3NZ)"
  awk -v time=$time -v got="$REVISION" '($1 > time && $3 <= got) || ($2 < time - 3000 && $3 > got) { exit 1 }' "$history/writes" ||
    fail "revision $REVISION is not the one of the time $time"
}

# Unless an earlier history has a revision of that number.
check_refused() {
  jq --exit-status --slurp "any(.kind != \"gap\" and .fromRevision <= $1 and .toRevision >= $1)" "$SANDBOX/spans" >/dev/null ||
    ! "${TOOL[@]}" get latest / --prefix --store local --at-revision "$1" &>/dev/null || fail "revision $1 was missed, and is given all the same"
}
