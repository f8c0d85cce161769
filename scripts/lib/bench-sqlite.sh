# shellcheck shell=bash
# The part of scripts/bench that saves a k3s server on SQLite. sqlite3 plays kine.

KINE=$ROOT/src/test/resources/stand-in/kine.sql

# 20,000 keys of 2 KiB, of which a tenth are written again and again until the file has 1 GiB.
fill_sqlite() {
  sqlite3 -bail -init "$KINE" "$STATE" >/dev/null 2>&1 <<'SQL' || die "the SQLite file could not be filled"
WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 229999)
INSERT INTO put SELECT '/registry/pods/team/app-' || iif(i < 20000, i, i % 2000), CAST(hex(randomblob(1024)) AS BLOB), 0 FROM n;
PRAGMA wal_checkpoint(TRUNCATE);
SQL
}

# A hundred writes a second. Twice a second, and not every five minutes, it compacts a little and makes a FULL checkpoint.
kine_requests() {
  local round
  echo .timer on
  for ((round = 1; ; round++)); do
    echo "INSERT INTO put VALUES ('/registry/pods/team/app-$((RANDOM % 2000))', CAST(hex(randomblob(1024)) AS BLOB), 0);"
    ((round % 50)) || printf 'INSERT INTO compact VALUES (%d);\nPRAGMA wal_checkpoint(FULL);\n' "$round"
    [[ -e $SANDBOX/writing ]] || return 0
    sleep 0.01
  done
}

# beside_kine COMMAND...: prints how long the slowest request took meanwhile. A checkpoint holds up every write.
beside_kine() {
  touch "$SANDBOX/writing"
  kine_requests | sqlite3 -bail -init "$KINE" "$STATE" >"$SANDBOX/kine.log" 2>&1 &
  local kine=$!
  "$@" >"$SANDBOX/beside"
  rm "$SANDBOX/writing"
  wait "$kine" || die "the writer failed: $(tail -n 3 "$SANDBOX/kine.log")"
  awk '/^Run Time/ && $4 > most { most = $4 } END { printf "%.3f s", most }' "$SANDBOX/kine.log"
}

# shellcheck disable=SC2154 # scripts/bench sets it.
sqlite_ours() {
  rm -rf "${STATE%/*}"/{snapshots,.metadata} && clear_work
  timed "$1" "$measured" save --distro k3s --data-dir "$SANDBOX/on-sqlite" --config /dev/null
}
sqlite_peer() { clear_work && timed "$1" sqlite3 -readonly "$STATE" ".backup '$WORK/state.db'"; }
# Each write makes .backup begin again, unless it runs inside a read.
sqlite_in_one_read() { clear_work && timed "$1" sqlite3 -readonly "$STATE" BEGIN 'SELECT max(id) FROM kine' ".backup '$WORK/state.db'"; }
repeatedly() {
  local run
  for ((run = 0; run < 2 * RUNS; run++)); do "$1" /dev/null; done
}
pause() { clear_work && sleep 2; }

part_sqlite() {
  need sqlite3
  STATE=$SANDBOX/on-sqlite/server/db/state.db
  mkdir -p "${STATE%/*}"
  fill_sqlite
  compare "save, SQLite of $(($(stat --format=%s "$STATE") >> 20)) MiB" sqlite
  echo "| the slowest request beside those saves | 1 | $(beside_kine repeatedly sqlite_ours) | $(beside_kine repeatedly sqlite_in_one_read) | with neither: $(beside_kine repeatedly pause) | |"
  rm -r "$SANDBOX/on-sqlite"
}
