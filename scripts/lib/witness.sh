# shellcheck shell=bash
# What scripts/soak-journal knows without the tool: the state at each revision, when each write was made, and the gaps.
# A history lasts from one restore to the next, and is named by the millisecond at which it began. All its times are true ones.

GAP_CAUSES=()
HISTORIES_BEFORE_GAPS=()

begin_history() {
  HISTORY=$SANDBOX/histories/$(millis)
  mkdir -p "$HISTORY"
  touch "$HISTORY/writes"
  NOTED=''
}

# expect_gap WORD: that word is in the reason that status must give.
expect_gap() {
  GAP_CAUSES+=("$1")
  HISTORIES_BEFORE_GAPS+=("$HISTORY")
}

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

# state_of ETCDCTL...: a digest of every key, with its value, its revisions and its version.
state_of() { "$@" get / --prefix --write-out json | sed 's/^{"header":{[^}]*}//' | sha256sum; }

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

# build_moment FILE STORE FLAG...: sets REVISION, unless the tool refuses.
build_moment() {
  rm -f "$1"
  timeout 120 "${TOOL[@]}" download latest --identity "$SANDBOX/key" --to "$1" --store "${@:2}" >"$SANDBOX/download.log" 2>&1 || {
    (($? != 124)) || fail "${*:2} has hung"
    return 1
  }
  REVISION=$(sed -n 's/.*Using revision \([0-9]*\) .*/\1/p' "$SANDBOX/download.log")
}

# Has another etcd serve a moment, removes that, and sets SERVED to its state.
serve_moment() {
  local url pid
  restore_into "$1" || fail "etcdctl cannot restore revision $REVISION"
  rm "$1"
  url=http://127.0.0.1:$(free_port)
  : >"$SANDBOX/trial.log"
  ETCD_UNSUPPORTED_ARCH=arm64 etcd --data-dir "$SANDBOX/restored" --listen-client-urls "$url" --advertise-client-urls "$url" \
    --listen-peer-urls "http://127.0.0.1:$(free_port)" --heartbeat-interval 10 --election-timeout 50 >"$SANDBOX/trial.log" 2>&1 &
  pid=$!
  await trial grep -q 'ready to serve client requests' "$SANDBOX/trial.log"
  SERVED=$(state_of etcdctl --endpoints "$url")
  stop KILL $pid
  count "moments that etcd served"
}

was_served_from() { [[ -f $1/$REVISION && $SERVED == "$(<"$1/$REVISION")" ]]; }

# check_moment HISTORY FILE STORE FLAG...: it must be built with no warning, and be what etcd held. Sets REVISION.
check_moment() {
  build_moment "${@:2}" || fail "${*:3} cannot be built: $(<"$SANDBOX/download.log")"
  ! grep -v 'may be of another history' "$SANDBOX/download.log" | grep level=warning || fail "${*:3} is not exact"
  serve_moment "$2"
  was_served_from "$1" || fail "${*:3} is not what etcd held at revision $REVISION: $(<"$SANDBOX/download.log")"
}

as_time() { date --utc --date "@${1::-3}.${1: -3}" +%FT%T.%3NZ; }

# holds_nothing_after HISTORY TIME and lacks_nothing_before HISTORY TIME are about REVISION.
holds_nothing_after() { ((${1##*/} <= $2)) && awk -v time="$2" -v got="$REVISION" '$1 > time && $3 <= got { exit 1 }' "$1/writes"; }
lacks_nothing_before() { awk -v time="$2" -v got="$REVISION" '$2 < time - 3000 && $3 > got { exit 1 }' "$1/writes"; }

# Prints the index of each line of $SANDBOX/spans that is no gap.
span_indexes() { awk '!/"gap"/ { print NR - 1 }' "$SANDBOX/spans"; }

# check_span STORE INDEX WHERE: tries a revision and a time of a line of $SANDBOX/spans. WHERE is from 0, its start, to 32767, its end.
check_span() {
  local kind from to first last later_gaps history=$HISTORY revision time
  read -r kind from to first last later_gaps < <(jq --raw-output --slurp --argjson i "$2" \
    '[(.[$i] | .kind, .from, .to, .fromRevision, .toRevision), (.[$i:] | map(select(.kind == "gap")) | length)] | join(" ")' "$SANDBOX/spans")
  # Its times may be those of a wrong clock, so only its place tells its history.
  ((later_gaps == 0)) || history=${HISTORIES_BEFORE_GAPS[-later_gaps]}
  revision=$((first + (last - first) * $3 / 32767))
  # Where a later history has that revision too, it means that one.
  if jq --exit-status --slurp ".[$2 + 1:] | .[map(.reason // \"\" | test(\"restored\")) | index(true) // length:]
    | all(.kind == \"gap\" or .fromRevision > $revision or .toRevision < $revision)" "$SANDBOX/spans" >/dev/null; then
    check_moment "$history" "$SANDBOX/moment" "$1" --at-revision $revision
    ((REVISION == revision)) || fail "revision $revision was given as $REVISION"
  fi
  [[ $kind == exact ]] && clock_is_right || return 0
  from=$(date --date "$from" +%s%3N) to=$(date --date "$to" +%s%3N)
  time=$((from + (to - from) * $3 / 32767))
  check_moment "$history" "$SANDBOX/moment" "$1" --at "$(as_time $time)"
  holds_nothing_after "$history" $time || fail "$1 gives revision $REVISION for $(as_time $time), which is too late"
  lacks_nothing_before "$history" $time || fail "$1 gives revision $REVISION for $(as_time $time), which is too early"
}

# check_true_time STORE TIME: what must hold of any time, whatever the journal's clock has done.
check_true_time() {
  local history
  if ! build_moment "$SANDBOX/moment" "$1" --at "$(as_time "$2")"; then
    count "true times that were refused"
  elif grep -q 'cannot tell' "$SANDBOX/download.log"; then
    count "true times that it could not tell"
  else
    count "true times that were given"
    # Only a time of an earlier history needs the content, to tell whose revision that is.
    ! holds_nothing_after "$HISTORY" "$2" || return 0
    serve_moment "$SANDBOX/moment"
    for history in "$SANDBOX"/histories/*; do
      ! { was_served_from "$history" && holds_nothing_after "$history" "$2"; } || return 0
    done
    fail "$1 gives revision $REVISION for $(as_time "$2"), which etcd had not held by then: $(<"$SANDBOX/download.log")"
  fi
}

# Unless an earlier history has a revision of that number.
check_refused() {
  jq --exit-status --slurp "any(.kind != \"gap\" and .fromRevision <= $1 and .toRevision >= $1)" "$SANDBOX/spans" >/dev/null ||
    ! "${TOOL[@]}" get latest / --prefix --store local --at-revision "$1" &>/dev/null || fail "revision $1 was missed, and is given all the same"
}
