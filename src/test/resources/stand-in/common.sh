# shellcheck shell=bash
# What the stand-ins share. It is installed in ROOT/stand-in, beside their settings and their state.

state=${BASH_SOURCE[0]%/*}
# shellcheck disable=SC2034 # For the stand-ins.
declare root=${state%/*} node data client_port peer_port etcd_user tests_pid
# shellcheck disable=SC1091 # StandInServer writes it, with the values of the line above.
source "$state/settings"

fatal() {
  echo "level=fatal msg=\"$*\"" >&2
  exit 1
}

stop_etcd() {
  local pid
  pid=$(cat "$state/etcd.pid" 2>/dev/null) || return 0
  kill -KILL "$pid" 2>/dev/null || true
  while [[ -e $state/etcd.pid && -e /proc/$pid ]]; do sleep 0.02; done
  rm -f "$state/etcd.pid"
}
