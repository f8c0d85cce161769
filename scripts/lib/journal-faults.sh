# shellcheck shell=bash
# The faults of scripts/soak-journal that take more than a signal: kills amid a roll-up, a small disk, and steps of the clock.

# Roll-ups

declare -A SEEN_ROLLS
SEGMENT_NAME='(([0-9]{10})_)?([0-9]{10})-[0-9]+-[0-9]+-[0-9]+-[tl]-'

# MinIO keeps each object as a directory of that name.
folder_of() { if [[ $1 == local ]]; then echo "$JOURNAL"; else echo "$SANDBOX/minio/backups/$1/.journal"; fi; }

# list_rolls FOLDER batch|large: sets ROLLS. It starts no process, since a roll lies beside its parts for milliseconds only.
list_rolls() {
  if [[ $2 == batch ]]; then ROLLS=("$1"/[0-9]*/[0-9]*-[tl]-*); else ROLLS=("$1"/rolls/[0-9]*-[tl]-*); fi
}

note_rolls() {
  local kind roll
  for kind in batch large; do
    list_rolls "$JOURNAL" $kind
    for roll in "${ROLLS[@]}"; do
      [[ -n ${SEEN_ROLLS[$roll]:-} ]] || count "$kind rolls seen on the disk"
      SEEN_ROLLS[$roll]=1
    done
  done
}

# has_parts FOLDER ROLL: whether its chain has another file with any of its segments.
has_parts() {
  local chain first last file
  [[ ${2#"$1"/} =~ [0-9]{8}T[0-9]{6}Z-[0-9a-f]{8} ]] && chain=${BASH_REMATCH[0]}
  [[ ${2##*/} =~ $SEGMENT_NAME ]] && first=${BASH_REMATCH[2]:-${BASH_REMATCH[3]}} last=${BASH_REMATCH[3]}
  for file in "$1/$chain"-*/{,*/}[0-9]*-[tl]-*; do
    [[ $file != "$2" && ${file##*/} =~ $SEGMENT_NAME ]] || continue
    ((10#${BASH_REMATCH[3]} < 10#$first || 10#${BASH_REMATCH[3]} > 10#$last)) || return 0
  done
  return 1
}

has_no_parts() { ! has_parts "$@"; }

# take_aim batch|large: chooses where to look for the next such roll.
take_aim() {
  local places=(local offsite)
  AIM_KIND=$1 AIM_STORE=${places[RANDOM % 2]}
  AIM_FOLDER=$(folder_of "$AIM_STORE")
  list_rolls "$AIM_FOLDER" "$1"
  OLD_ROLLS=${ROLLS[*]}
}

# Kills the journal as soon as a new roll shows, and sets ROLL.
kill_at_roll() {
  local deadline=$((SECONDS + 180)) known=-1
  [[ -p $SANDBOX/silence ]] || mkfifo "$SANDBOX/silence"
  while ((SECONDS < deadline)); do
    # A sleep that starts no process.
    read -rt 0.001 <>"$SANDBOX/silence" || true
    list_rolls "$AIM_FOLDER" "$AIM_KIND"
    ((${#ROLLS[@]} != known)) || continue
    known=${#ROLLS[@]}
    for ROLL in "${ROLLS[@]}"; do
      [[ $OLD_ROLLS == *"$ROLL"* ]] || { stop KILL "$JOURNAL_PID" && return; }
    done
  done
  fail "no $AIM_KIND roll has come to $AIM_STORE"
}

# Each write comes late enough for a segment of its own.
trickle() { while [[ -e $SANDBOX/trickling ]]; do write_once && sleep 0.5; done; }

# The next run must finish what the kill has cut short.
roll_up_and_kill() {
  local writer
  touch "$SANDBOX/trickling"
  trickle &
  writer=$!
  kill_at_roll
  rm "$SANDBOX/trickling"
  await_end $writer
  note_states
  note_rolls
  count "kills at a $AIM_KIND roll in $AIM_STORE"
  ! has_parts "$AIM_FOLDER" "$ROLL" || count "kills that left a roll and its parts in $AIM_STORE"
  run_journal
  eventually "the parts of $ROLL stay" has_no_parts "$AIM_FOLDER" "$ROLL"
}

fill_batch() {
  restart_journal 1h
  take_aim batch
  roll_up_and_kill
}

finish_chain() {
  take_aim large
  restart_journal 1s
  roll_up_and_kill
}

check_vault_lost_nothing() {
  local lost
  touch "$SANDBOX/vault.before"
  find "$(folder_of vault)" -name xl.meta | sort >"$SANDBOX/vault.now"
  lost=$(comm -23 "$SANDBOX/vault.before" "$SANDBOX/vault.now")
  [[ -z $lost ]] || fail "the append-only store has lost $lost"
  mv "$SANDBOX/vault.now" "$SANDBOX/vault.before"
}

# The small disk

MAX_SIZE=''

# etcd's data lies elsewhere, so that it takes writes while this disk is full.
mount_small_disk() {
  DISK=$SANDBOX/disk
  JOURNAL=$DISK/journal
  mkdir "$DISK"
  mount -t tmpfs -o size=320m,mode=700 small-disk "$DISK"
  mkdir "$JOURNAL" "$DISK/snapshots"
  trap 'umount --lazy "$DISK"; sandbox_destroy' EXIT
}

# More than a large roll, of bytes that do not compress. Without a size of its own, the journal meets the disk's reserve first.
flood() {
  local sizes=('' 24Mi)
  # shellcheck disable=SC2034 # For run_journal.
  MAX_SIZE=${sizes[RANDOM % 2]}
  restart_journal
  for _ in {1..12}; do
    head --bytes 1M /dev/urandom | write put /flood
  done
  write del /flood
  note_states
  await_journal local
  check_room
  # The database shrinks again, or each later round would be slower.
  compact_behind_journal --physical
  "${ETCDCTL[@]}" defrag >/dev/null
  check_oldest_on_disk
}

# Nothing but the journal has filled the disk, so a save and a moment must fit on it together.
check_room() {
  timeout 120 "${TOOL[@]}" save --store local >"$SANDBOX/save.log" 2>&1 || fail "the journal has left no room for a save: $(<"$SANDBOX/save.log")"
  TMPDIR=$DISK check_moment "$HISTORY" "$DISK/moment" local --at-revision "$(etcd_revision)"
  # It would stand in for the journal's moments.
  find "$DISK/snapshots" -mindepth 1 -delete
  count "saves and moments on the small disk"
}

check_oldest_on_disk() {
  await_journal local
  check_span local 0 0
}

# To the last byte, or so far that the journal could write, but must not.
fill_disk() {
  local left=$((RANDOM % 2 * 4))
  cat /dev/zero >"$DISK/filler" 2>/dev/null || true
  truncate --size "-${left}M" "$DISK/filler"
}

free_disk() {
  sleep 2
  ((RANDOM % 2)) || { stop_by_dice && run_journal && sleep 2; }
  write_once
  rm "$DISK/filler"
  write_once
  note_states
  check_oldest_on_disk
}

# The clock

read -ra STEP_SIZES <<<"${STEPS:--3600 -30 -8 -3 +0.5 +3 +8 +30 +3600}"
CLOCK_OFFSET=+0
STEP_TIMES=()

clock_is_right() { [[ $CLOCK_OFFSET == +0 ]]; }

# S3 refuses a request that was signed by a clock which is 15 minutes off.
minio_takes_clock() { ((${CLOCK_OFFSET%.*} > -900 && ${CLOCK_OFFSET%.*} < 900)); }

# The certificates must be valid for a clock that has been set back.
create_backdated_sandbox() {
  # libfaketime leaves files there whenever a process is killed.
  mount -t tmpfs shm /dev/shm
  LD_PRELOAD=$LIBFAKETIME FAKETIME=-30d sandbox_create
  echo "$CLOCK_OFFSET" >"$SANDBOX/clock"
}

# journal_on_its_own_clock FLAG...: the time since the machine started is left alone, as it is by a real step.
journal_on_its_own_clock() {
  LD_PRELOAD=$LIBFAKETIME FAKETIME_TIMESTAMP_FILE=$SANDBOX/clock FAKETIME_NO_CACHE=1 FAKETIME_DONT_FAKE_MONOTONIC=1 \
    FAKETIME_FORCE_MONOTONIC_FIX=0 NO_FAKE_STAT=1 "${TOOL[@]}" journal "$@" 2>>"$SANDBOX/journal.log" &
  JOURNAL_PID=$!
}

# set_clock SECONDS: that far from the true time.
set_clock() {
  ((${1%.*} - ${CLOCK_OFFSET%.*} >= -5)) || expect_gap 'set back'
  CLOCK_OFFSET=$1
  echo "$1" >"$SANDBOX/clock.new"
  mv "$SANDBOX/clock.new" "$SANDBOX/clock"
  STEP_TIMES+=("$(millis)")
  # shellcheck disable=SC2154 # The script counts the rounds.
  STEPPED_IN=$round
  say "  The journal's clock is at $1 s from $(as_time "${STEP_TIMES[-1]}")."
  count "steps of the clock while the journal $(is_running "$JOURNAL_PID" && echo ran || echo 'was stopped')"
}

# A clock that is wrong already goes on to another reading, or happens to be set right.
step_clock() {
  local size=${STEP_SIZES[RANDOM % ${#STEP_SIZES[@]}]}
  [[ $size != "$CLOCK_OFFSET" ]] || size=+0
  set_clock "$size"
}

stop_by_dice() {
  local signals=(TERM KILL)
  stop "${signals[RANDOM % 2]}" "$JOURNAL_PID"
}

correct_clock() {
  ((RANDOM % 3)) || stop_by_dice
  set_clock +0
  write_once
  is_running "$JOURNAL_PID" || run_journal
  write_once
  note_states
  await_journal local
}

# check_around_steps STORE: a true time within three seconds of the last step, and one since some step. Then now and again.
check_around_steps() {
  local now near since
  ((${#STEP_TIMES[@]} > 0)) || return 0
  near=$((STEP_TIMES[-1] - 3000 + RANDOM % 6000))
  since=$((STEP_TIMES[RANDOM % ${#STEP_TIMES[@]}] - 10000))
  now=$(millis)
  if ((STEPPED_IN == round)); then
    check_true_time "$1" $((near < now ? near : now))
  elif clock_is_right && ((RANDOM % 4)); then
    return 0
  fi
  check_true_time "$1" $((since + (now - since) * RANDOM / 32767))
}
