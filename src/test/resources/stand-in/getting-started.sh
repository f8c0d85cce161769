# shellcheck shell=bash
# The programs of a real node that docs/getting-started.md calls. The test's directory is the working one.

sudo() { "$@"; }

dpkg() { dpkg-deb --extract "$2" installed; }

# It enables nothing, but fails for a unit that the package lacks. It starts a service by running its command.
systemctl() {
  local verb=$1 unit
  shift
  for unit; do
    [[ $unit == -* || -f installed/usr/lib/systemd/system/$unit ]] || return 5
  done
  [[ $verb != start ]] || (
    eval "$(sed -n 's/^Environment=//p; s|^ExecStart=/usr/bin/||p' "installed/usr/lib/systemd/system/$1")" 2>/dev/null
  )
}
