# shellcheck shell=bash
# Finds the programs that the scripts need, and installs missing ones from conda-forge or Debian into a cache.

unset CDPATH
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${ETCD_SNAPSHOT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/etcd-snapshot}

say() { printf '%s\n' "$*" >&2; }
die() {
  say "${0##*/}: $*"
  exit 1
}

# The pinned package that holds a program.
package_of() {
  case $1 in
    java) echo openjdk=25.0.2 ;;
    mvn) echo maven=3.9.16 ;;
    etcd | etcdctl) echo etcd=3.4.16 ;;
    kube-apiserver | kube-controller-manager | kube-scheduler | kube-proxy | kubeadm | kubelet) echo kubernetes-server=1.34.3 ;;
    kubectl) echo kubernetes-client=1.34.3 ;;
    helm) echo kubernetes-helm=4.2.0 ;;
    minio) echo minio-server=2025.01.20.14.49.07 ;;
    mc) echo minio-client=2025.08.13.08.35.41 ;;
    rclone) echo rclone=1.73.3 ;;
    age | age-keygen) echo age=1.3.1 ;;
    zstd) echo zstd=1.5.7 ;;
    sqlite3) echo sqlite=3.53.4 ;;
    weed) echo seaweedfs=4.18 ;;
    strip) echo binutils=2.46.1 ;;
    rpm | rpmbuild) echo rpm-tools=4.20.1 ;;
    buildah) echo buildah=1.43.0 ;;
    netavark) echo netavark=1.17.2 ;;
    runc) echo runc=1.4.1 ;;
    node | npm) echo nodejs=22.12.0 ;;
    jq) echo jq=1.8.2 ;;
    shellcheck) echo shellcheck=0.11.0 ;;
    actionlint) echo actionlint=1.7.12 ;;
    *) echo "$1" ;;
  esac
}

# Prints the directory in which a program's package is installed. Fails if it cannot be installed.
install_package() {
  local package prefix installer
  # conda-forge's Prometheus comes without it.
  if [[ $1 == promtool ]]; then
    install_from_debian promtool promtool promtool
    return
  fi
  package=$(package_of "$1")
  prefix=$CACHE/${package/=/-}
  if [[ ! -e $prefix/.complete ]]; then
    installer=$(type -P micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" | head -n 1) || true
    [[ -n $installer ]] || return 1
    say "Installing $package into $prefix"
    mkdir -p "$CACHE"
    rm -rf "$prefix"
    "$installer" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$package" >&2 || return 1
    touch "$prefix/.complete"
  fi
  echo "$prefix"
}

debian_codename() { sed -n 's/^VERSION_CODENAME=//p' /etc/os-release; }

debian_mirror() {
  # shellcheck disable=SC2016 # This is apt's own notation.
  apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $(debian_codename)" 'Component: main' | head -n 1
}

# unpack_from_debian SUITE DIR PACKAGE...: asks the mirror that this machine uses, with lists of its own, so it needs no root and
# changes nothing else. Fails on anything but Debian.
unpack_from_debian() {
  local suite=$1 prefix=$2 mirror package
  shift 2
  grep -qsx ID=debian /etc/os-release || return 1
  mirror=$(debian_mirror)
  [[ -n $mirror ]] || return 1
  say "Unpacking $* into $prefix"
  mkdir -p "$prefix/apt/lists/partial"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$prefix/apt/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$prefix/apt/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$prefix/apt/lists"
    -o "Dir::Cache=$prefix/apt" -o "APT::Sandbox::User=$(id -un)")
  (cd "$prefix/apt" && "${apt[@]}" update && "${apt[@]}" download "$@") >&2 || return 1
  for package in "$prefix"/apt/*.deb; do dpkg --extract "$package" "$prefix" || return 1; done
  rm -r "$prefix/apt"
}

# install_from_debian NAME PROGRAM PACKAGE...: prints the directory in which Debian 13's packages are unpacked. Fails if their
# program does not run here.
install_from_debian() {
  local prefix=$CACHE/$1 program=$2
  shift 2
  if [[ ! -e $prefix/.complete ]]; then
    rm -rf "$prefix"
    unpack_from_debian trixie "$prefix" "$@" || return 1
    "$prefix/usr/bin/$program" --version >/dev/null || return 1
    touch "$prefix/.complete"
  fi
  echo "$prefix/usr"
}

# conda-forge has only etcd 3.4.
install_etcd_3_5() { install_from_debian etcd-3.5 etcd etcd-server etcd-client; }

# Provides etcd and its tools: 3.5, which is nearer to what clusters run, or else whatever there is.
need_etcd() {
  local prefix
  if prefix=$(install_etcd_3_5); then
    expose etcd "$prefix"
    expose etcdctl "$prefix"
    expose etcdutl "$prefix"
  else
    need etcd etcdctl
    say "etcd 3.5 cannot be fetched here, so this run uses etcd $(etcd_version)."
  fi
}

etcd_version() { etcd --version | sed -n 's/^etcd Version: //p'; }

# Links one program into a directory at the front of PATH, so that its package's other programs hide nothing.
expose() {
  mkdir -p "$CACHE/bin"
  [[ $CACHE/bin/$1 -ef $2/bin/$1 ]] || ln -sf "$2/bin/$1" "$CACHE/bin/$1"
  [[ $PATH == "$CACHE/bin:"* ]] || export PATH=$CACHE/bin:$PATH
}

# Provides programs at their pinned versions, or else from PATH. Fails, and says what to install, if one is lacking.
provide() {
  local program prefix missing=()
  for program; do
    if prefix=$(install_package "$program"); then
      expose "$program" "$prefix"
    # The mc on PATH is often Midnight Commander.
    elif ! type -P "$program" >/dev/null || [[ $program == mc && $(mc --version) == *Midnight* ]]; then
      missing+=("$program (package: $(package_of "$program"))")
    fi
  done
  ((${#missing[@]} == 0)) && return
  say "These programs are missing. Put them on PATH, or install micromamba, mamba or conda to have them fetched:"
  printf '  %s\n' "${missing[@]}" >&2
  return 1
}

need() { provide "$@" || exit 1; }

# For ordinary programs, of which any version will do.
need_any() {
  local program
  for program; do
    type -P "$program" >/dev/null || need "$program"
  done
}

# Microsoft's emulator of Azure Blob.
need_azurite() {
  local version=3.35.0
  local prefix=$CACHE/azurite-$version
  need_any node npm
  if [[ ! -e $prefix/.complete ]]; then
    say "Installing Azurite $version into $prefix"
    rm -rf "$prefix"
    npm install --global --prefix "$prefix" --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel error "azurite@$version" >&2 ||
      die "Azurite cannot be installed with npm"
    touch "$prefix/.complete"
  fi
  expose azurite-blob "$prefix"
}

# A FUSE file system, which stands for a share that hangs. The machine's own release has the C library that it needs.
need_bindfs() {
  local prefix=$CACHE/bindfs fuse=libfuse2
  ! type -P bindfs >/dev/null || return 0
  if [[ ! -e $prefix/.complete ]]; then
    rm -rf "$prefix"
    [[ $(debian_codename) == bookworm ]] || fuse=libfuse2t64
    unpack_from_debian "$(debian_codename)" "$prefix" bindfs "$fuse" || die "the tests need bindfs; install it"
    mkdir -p "$prefix/bin"
    printf '#!/bin/sh\nLD_LIBRARY_PATH=%q exec %q "$@"\n' "$(dirname "$(find "$prefix" -name libfuse.so.2)")" "$prefix/usr/bin/bindfs" >"$prefix/bin/bindfs"
    chmod +x "$prefix/bin/bindfs"
    touch "$prefix/.complete"
  fi
  expose bindfs "$prefix"
}

# Sets LIBFAKETIME to the library that gives one process a clock of its own. It too must fit the machine's C library.
need_libfaketime() {
  local prefix=$CACHE/libfaketime
  LIBFAKETIME=$(find /usr/lib /usr/lib64 /usr/local/lib -maxdepth 3 -name libfaketimeMT.so.1 -print -quit 2>/dev/null) || true
  [[ -z $LIBFAKETIME ]] || return 0
  if [[ ! -e $prefix/.complete ]]; then
    rm -rf "$prefix"
    unpack_from_debian "$(debian_codename)" "$prefix" libfaketime || die "libfaketime is missing; install it"
    touch "$prefix/.complete"
  fi
  LIBFAKETIME=$(find "$prefix" -name libfaketimeMT.so.1)
}

# All that the end-to-end tests run, on whichever build.
need_test_programs() {
  need_etcd
  need minio mc kube-apiserver kube-controller-manager kubectl helm age age-keygen zstd weed promtool rclone sqlite3
  need_azurite
  need_bindfs
  need_any openssl zip unzip strace strip rpm rpmbuild
}

is_jdk_25() { [[ -x $1/bin/javac ]] && grep -qs '^JAVA_VERSION="25[."]' "$1/release"; }

# Sets JAVA_HOME to a JDK 25, whatever the machine's default is.
need_jdk() {
  local candidate on_path prefix
  on_path=$(readlink -f "$(type -P javac)") || true
  for candidate in "${JAVA_HOME:-}" "${on_path%/bin/javac}" /usr/lib/jvm/* /opt/java/* "$HOME"/.sdkman/candidates/java/* "$HOME"/.jdks/*; do
    if is_jdk_25 "$candidate"; then
      export JAVA_HOME=$candidate
      return
    fi
  done
  prefix=$(install_package java) || die "a JDK 25 is missing; install one and set JAVA_HOME, or install micromamba, mamba or conda"
  export JAVA_HOME=$prefix/lib/jvm
}

maven() {
  need_jdk
  need_any mvn
  # Older Mavens make JDK 25 print warnings that say nothing about this project.
  MAVEN_OPTS="--sun-misc-unsafe-memory-access=allow --enable-native-access=ALL-UNNAMED -XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" \
    mvn --batch-mode --no-transfer-progress -Dstyle.color=never --file "$ROOT/pom.xml" "$@"
}

# The project's own version is the first one in the POM.
project_version() { sed -n 's|^  <version>\(.*\)</version>$|\1|p' "$ROOT/pom.xml"; }

# Whether target/dist is whole, and newer than all that goes into it.
is_built() {
  local stamp=$ROOT/target/dist.complete
  [[ -e $stamp && -d $ROOT/target/dist ]] &&
    [[ -z $(cd "$ROOT" && find pom.xml {README,CHANGELOG}.md src/main packaging man completions docs scripts/{build,lib} -newer "$stamp" -print -quit) ]]
}

ensure_built() { is_built || "$ROOT/scripts/build" --no-packages; }

need_bash_5() { ((BASH_VERSINFO[0] >= 5)) || die "this script needs bash 5 or later, for its clock"; }
