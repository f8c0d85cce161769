# shellcheck shell=bash
# The parts of scripts/bench that run a journal. They measure only the first program, with one encrypted store in MinIO.

# begin_journal MIB: on a new etcd of that size.
begin_journal() {
  clean
  renew_etcd
  rm -rf "$SRV/db/journal"
  fill_etcd "$1"
  sandbox_stores offsite "$(new_recipient)" >"$SANDBOX/journal.yaml"
  JOURNALED=("${PROGRAMS[0]}" --config "$SANDBOX/journal.yaml")
  start_journal "${JOURNALED[@]}"
  await journal journal_has "$(etcd_revision)" "${JOURNALED[@]}"
}

# The journal must have had no trouble, or the figures mean nothing.
end_journal() {
  kill -TERM "$JOURNAL_PID"
  wait "$JOURNAL_PID" || true
  ! grep -v level=info "$SANDBOX/journal.log" || die "the journal had trouble"
}

journal_ticks() { awk '{ print $14 + $15 }' "/proc/$JOURNAL_PID/stat"; }
journal_memory() { awk -v line="$1:" '$1 == line { print int($2 / 1024) }' "/proc/$JOURNAL_PID/status"; }
share_of_a_core() { awk "BEGIN { printf \"%.2f\", 100 * $1 / $(getconf CLK_TCK) / $2 }"; }

# flood COUNT KIND: writes as fast as etcd will take it. A revision that arrived over 3 s after its mark makes a late span.
flood() {
  local rate ended last late
  rate=$(fill_etcd "$1" "$2")
  ended=$EPOCHREALTIME
  last=$(etcd_revision)
  await journal journal_has "$last" "${JOURNALED[@]}" --store local
  ended=$(awk "BEGIN { printf \"%.1f\", $EPOCHREALTIME - $ended }")
  late=$({ "${JOURNALED[@]}" status --store local --output json 2>/dev/null || true; } |
    jq "[.journal[0].spans[] | select(.kind != \"exact\" and .toRevision > $last - $1)] | length")
  echo "| journal, $1 $2 at $rate a second | 1 | all seen on disk $ended s after the last; $late late spans | | | $(journal_memory VmHWM) MiB |"
}

moment_ours() { clear_work && ours "$1" download latest --at-revision "$MOMENT" --to "$WORK/moment"; }
# shellcheck disable=SC2154 # scripts/bench sets it.
moment_peer() { clear_work && timed "$1" "$etcdutl" snapshot restore "$SANDBOX/moment" --data-dir "$WORK/etcd"; }

part_journal() {
  begin_journal 1024
  flood 100000 pods
  MOMENT=$(etcd_revision)
  flood 300000 heartbeats
  end_journal
  # So many changes bring a new base, which would leave fewer to add.
  find "$SRV/db/journal/bases" -name 'r*' | sort --version-sort | tail -n +2 | xargs --no-run-if-empty rm
  "${PROGRAMS[0]}" --config "$CONFIG" download latest --quiet --at-revision "$MOMENT" --to "$SANDBOX/moment" >/dev/null
  compare "a moment from 1024 MiB and 100,000 pods, $(($(stat --format=%s "$SANDBOX/moment") >> 20)) MiB in all" moment
  rm "$SANDBOX/moment"
}

# As an API server would, it compacts every five minutes, to the revision of the time before.
part_steady() {
  local minutes=${MINUTES:-20} minute start ticks memory=() seen=2 writer
  begin_journal 100
  fill_etcd $((minutes * 6000)) pods 100 >/dev/null &
  writer=$! start=$SECONDS ticks=$(journal_ticks)
  for ((minute = 1; minute <= minutes; minute++)); do
    sleep 60
    memory+=("$(journal_memory VmRSS)")
    if ((minute % 5 == 0)); then
      "${ETCDCTL[@]}" compact "$seen" >/dev/null
      seen=$(etcd_revision)
    fi
  done
  wait "$writer"
  echo "| journal, 100 pods a second for $minutes minutes | 1 | $(share_of_a_core $(($(journal_ticks) - ticks)) $((SECONDS - start)))% of a core;" \
    "MiB after each minute: ${memory[*]} | | | $(journal_memory VmHWM) MiB |"
  sleep 15
  ticks=$(journal_ticks)
  sleep 60
  echo "| journal, idle | 1 | $(share_of_a_core $(($(journal_ticks) - ticks)) 60)% of a core | | | |"
  end_journal
}
