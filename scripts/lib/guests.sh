# shellcheck shell=bash
# Debian 13 machines with real systemd, containerd and kubelet, as containers on a network that has no way out.
# Guest N is cpN, at $NET.1N. Everything lies under $RIG, in one network namespace and in cgroups below ours, and goes when the script ends.

NET=10.77.0
GUEST_ROOT=$CACHE/guest-root

in_net() { ip netns exec "$NS" "$@"; }

# on N COMMAND: runs it as root on that guest.
on() { ssh_to "$1" -- "${@:2}"; }

ssh_to() {
  in_net ssh -F none -i "$RIG/id" -o IdentityAgent=none -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=error \
    -o BatchMode=yes -o ServerAliveInterval=5 "root@$NET.1$1" "${@:2}"
}

rig_create() {
  RIG=$(mktemp -d "${TMPDIR:-/var/tmp}/etcd-snapshot-nodes.XXXXXX")
  NS=etcd-snapshot-$$
  trap rig_destroy EXIT
  trap 'exit 130' INT TERM
  ssh-keygen -q -t ed25519 -N '' -C rig -f "$RIG/id"
  mkdir "$RIG/certs"
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 -subj /CN=rig \
    -addext subjectAltName=DNS:s3.example.com,DNS:hc.example.com -keyout "$RIG/certs/private.key" -out "$RIG/certs/public.crt" 2>/dev/null
  bootstrap_debian
  make_disk
  make_network
}

rig_destroy() {
  remove_guests
  # shellcheck disable=SC2046 # One word for each process.
  kill -KILL $(ip netns pids "$NS") $(jobs -p) 2>/dev/null || true
  wait 2>/dev/null
  ip netns delete "$NS" 2>/dev/null || true
  rm -rf "$RIG"
}

bootstrap_debian() {
  [[ ! -e $GUEST_ROOT.complete ]] || return 0
  local packages=systemd,systemd-sysv,systemd-container,dbus,iproute2,iptables,nftables,conntrack,ethtool,procps,sudo,strace
  packages+=,openssh-server,ca-certificates,curl,jq,containerd,runc,containernetworking-plugins,busybox-static,libstdc++6,rpm
  say "Installing Debian 13 into $GUEST_ROOT"
  rm -rf "$GUEST_ROOT"
  unshare --mount debootstrap --variant=minbase --include=$packages trixie "$GUEST_ROOT" "$(debian_mirror)" >"$RIG/debootstrap.log" 2>&1 ||
    die "$(tail "$RIG/debootstrap.log")"
  rm "$GUEST_ROOT"/var/cache/apt/archives/*.deb
  touch "$GUEST_ROOT.complete"
}

# add_programs DIR PROGRAM...: copies programs of the guest into DIR, with their libraries.
add_programs() {
  local to=$1 file
  shift
  # shellcheck disable=SC2016 # The guest's shell expands it.
  for file in "$@" $(chroot "$GUEST_ROOT" sh -c 'for p; do /lib64/ld-linux-x86-64.so.2 --list $p; done' - "$@" | grep -o '/[^ ]*' | sort -u); do
    mkdir -p "$to${file%/*}"
    chroot "$GUEST_ROOT" cat "$file" >"$to$file"
    chmod 755 "$to$file"
  done
}

digest_of() { echo "sha256:$(sha256sum <"$1" | cut -c-64)"; }

# make_image NAME FILE [ENTRYPOINT...]: an image of $RIG/layer on busybox and glibc, for `ctr images import`. It empties the layer.
make_image() {
  local name=$1 file=$2 image=$RIG/image
  shift 2
  if [[ ! -d $image ]]; then
    mkdir -p "$image"/base/{bin,etc,tmp,var/tmp}
    chmod 1777 "$image"/base/{tmp,var/tmp}
    cp "$GUEST_ROOT/usr/bin/busybox" "$image/base/bin"
    chroot "$image/base" /bin/busybox --install -s /bin
    add_programs "$image/base" /lib/x86_64-linux-gnu/lib{stdc++.so.6,z.so.1,resolv.so.2,pthread.so.0,dl.so.2,rt.so.1}
    echo root:x:0:0::/:/bin/sh >"$image/base/etc/passwd"
    tar -C "$image/base" -cf "$image/0.tar" .
  fi
  mkdir -p "$RIG/layer"
  tar -C "$RIG/layer" -cf "$image/1.tar" .
  rm -r "$RIG/layer"
  jq -n --arg a "$(digest_of "$image/0.tar")" --arg b "$(digest_of "$image/1.tar")" '{architecture: "amd64", os: "linux",
    config: {Env: ["PATH=/usr/local/bin:/usr/sbin:/usr/bin:/bin"], Entrypoint: $ARGS.positional},
    rootfs: {type: "layers", diff_ids: [$a, $b]}}' --args "$@" >"$image/config.json"
  jq -n --arg name "$name" '[{Config: "config.json", RepoTags: [$name], Layers: ["0.tar", "1.tar"]}]' >"$image/manifest.json"
  tar -C "$image" -cf "$file" manifest.json config.json 0.tar 1.tar
}

# The disk of a machine that is ready for kubeadm, with the images under the names that this kubeadm asks for.
make_disk() {
  local tree=$RIG/root version names name pause program etcd_tag
  say "Making the guests' disk"
  cp -a "$GUEST_ROOT" "$tree"
  cp -r "$ROOT/scripts/lib/guest/." "$tree"
  for program in kubeadm kubelet kubectl etcdctl; do cp "$(type -P $program)" "$tree/usr/local/bin"; done
  version=$(kubeadm version -o short)
  names=$(kubeadm config images list --kubernetes-version "$version")
  pause=$(grep /pause: <<<"$names")
  etcd_tag=$(etcd_version)-0
  mkdir -p "$tree/var/lib/rig"
  for program in kube-apiserver kube-controller-manager kube-scheduler kube-proxy etcd; do
    name=$(grep "/$program:" <<<"$names")
    [[ $program != etcd ]] || name=${name%:*}:$etcd_tag
    install -D -t "$RIG/layer/usr/local/bin" "$(type -P $program)"
    [[ $program != kube-proxy ]] || add_programs "$RIG/layer" /usr/sbin/{nft,conntrack}
    make_image "$name" "$tree/var/lib/rig/$program.tar"
  done
  make_image "$pause" "$tree/var/lib/rig/pause.tar" /bin/sleep infinity
  make_image localhost/busybox:1 "$tree/var/lib/rig/busybox.tar" /bin/sh
  sed -i "s|@PAUSE@|$pause|" "$tree/etc/containerd/config.toml"
  sed -i "s|@VERSION@|$version|; s|@ETCD@|$etcd_tag|" "$tree/etc/rig/kubeadm.yaml"

  install -D -m 600 "$RIG/id.pub" "$tree/root/.ssh/authorized_keys"
  cp "$ROOT"/target/packages/*.deb "$tree/root"
  cat "$RIG/certs/public.crt" >>"$tree/etc/ssl/certs/ca-certificates.crt"
  local systemctl=(unshare --mount --pid --fork "--mount-proc=$tree/proc" chroot "$tree" systemctl --quiet)
  "${systemctl[@]}" enable kubelet rig-images systemd-networkd
  "${systemctl[@]}" mask systemd-binfmt systemd-pstore apt-daily.timer apt-daily-upgrade.timer fstrim.timer systemd-networkd-wait-online systemd-firstboot
  : >"$tree/etc/machine-id"
  : >"$tree/etc/resolv.conf"
  mke2fs -q -t ext4 -m 0 -d "$tree" "$RIG/base.img" 8G >/dev/null
  rm -r "$tree" "$RIG/image"
}

# The bridge has the bucket and the healthchecks service of docs/getting-started.md. That service only answers.
make_network() {
  ip netns add "$NS"
  in_net ip link set lo up
  in_net ip link add br0 up type bridge
  in_net ip address add $NET.1/24 dev br0
  in_net ip address add $NET.2/24 dev br0
  mkdir -p "$RIG/minio/backups"
  MINIO_ROOT_USER=AKIAEXAMPLE MINIO_ROOT_PASSWORD=example-secret MINIO_UPDATE=off MINIO_BROWSER=off HOME=$RIG \
    in_net minio server --address $NET.1:443 --certs-dir "$RIG/certs" "$RIG/minio" >"$RIG/minio.log" 2>&1 </dev/null &
  in_net openssl s_server -quiet -www -accept $NET.2:443 -cert "$RIG/certs/public.crt" -key "$RIG/certs/private.key" >/dev/null 2>&1 </dev/null &
}

# boot N: starts that guest, on a fresh disk unless it has one, and waits for it.
boot() {
  local n=$1 dir=$RIG/$1
  if [[ ! -e $dir/disk.img ]]; then
    mkdir -p "$dir/mnt"
    cp --sparse=always "$RIG/base.img" "$dir/disk.img"
    unshare --mount sh -ec "mount -o loop '$dir/disk.img' '$dir/mnt'; cd '$dir/mnt/etc'
      echo cp$n >hostname; printf '127.0.0.1 localhost\n$NET.1$n cp$n\n$NET.1 s3.example.com\n$NET.2 hc.example.com\n' >hosts
      sed -i 's/@NET@/$NET/; s/@N@/$n/' systemd/network/10-rig.network cni/net.d/10-rig.conflist rig/kubeadm.yaml"
  fi
  run_guest "$n" >"$dir/console.log" 2>&1 </dev/null &
  echo $! >"$dir/pid"
  disown
  until on "$n" true 2>/dev/null </dev/null; do
    kill -0 "$(<"$dir/pid")" 2>/dev/null || die "guest $n did not boot: $(tail "$dir/console.log")"
    sleep 1
  done
  on "$n" systemctl is-system-running --wait >/dev/null </dev/null || true
}

run_guest() {
  local dir=$RIG/$1 controller path mount group file lib=$GUEST_ROOT/usr/lib/x86_64-linux-gnu
  while IFS=: read -r _ controller path; do
    mount=/sys/fs/cgroup/${controller#name=}
    [[ $controller ]] || mount=$(findmnt -n -f -t cgroup2 -o TARGET)
    group=$mount$path/$NS-$1
    mkdir -p "$group" && echo "$group" >>"$dir/cgroups"
    [[ $controller != cpuset ]] || for file in cpus mems; do cat "$group/../cpuset.$file" >"$group/cpuset.$file"; done
    echo $BASHPID >"$group/cgroup.procs"
  done <<<"$(</proc/self/cgroup)"
  # The guest's own systemd-nspawn serves, so that the host needs no systemd.
  # shellcheck disable=SC2016 # The inner shell expands them.
  exec nsenter --net="/run/netns/$NS" unshare --mount sh -ec 'mount -t tmpfs run /run; mount -o loop "$0/disk.img" "$0/mnt"; exec "$@"' "$dir" \
    "$lib/ld-linux-x86-64.so.2" --library-path "$lib:$lib/systemd" "$GUEST_ROOT/usr/bin/systemd-nspawn" \
    --directory "$dir/mnt" --machine "cp$1" --register=no --keep-unit --console=read-only --network-bridge=br0 \
    --resolv-conf=off --timezone=off --link-journal=no --system-call-filter='@keyring bpf' /usr/local/sbin/rig-init
}

await_end() { while grep -qs '^State:.[^Z]' "/proc/$1/status"; do sleep 0.2; done; }

# cut_power N: what the guest has not written to its disk is lost.
cut_power() {
  local dir=$RIG/$1 nspawn init group
  [[ -e $dir/pid ]] || return 0
  nspawn=$(<"$dir/pid")
  init=$(pgrep -P "$nspawn" || true)
  if [[ $init && -d /proc/$init/root/ ]]; then
    # EXT4_IOC_SHUTDOWN, flushing neither data nor log. The check of the device keeps that from ever reaching a disk of the host.
    perl -e 'my ($init, $loop) = @ARGV;
      open(my $root, "<", "/proc/$init/root/") or die $!;
      -b $loop && (stat $root)[0] == (stat $loop)[6] or die "That is not the disk of the guest.\n";
      ioctl($root, 0x8004587d, my $how = pack("L", 2)) or die $!;
      kill 9, $init' "$init" "$(losetup -n -O NAME -j "$dir/disk.img")"
    await_end "$init"
  fi
  kill -KILL "$nspawn" 2>/dev/null || true
  await_end "$nspawn"
  while [[ $(losetup -j "$dir/disk.img") ]]; do sleep 0.2; done
  in_net ip link delete "vb-cp$1" 2>/dev/null || true
  sort -u "$dir/cgroups" | while read -r group; do find "$group" -depth -type d -delete; done
  rm "$dir"/{cgroups,pid}
}

lose() {
  cut_power "$1"
  rm -rf "${RIG:?}/$1"
}

remove_guests() {
  local n
  for n in {1..9}; do lose "$n"; done
}

# Founds a cluster on guest 1, with Secrets encrypted at rest.
found_cluster() {
  boot 1
  on 1 'install -D -m 600 /dev/stdin /etc/kubernetes/enc/enc.yaml && kubeadm init --config /etc/rig/kubeadm.yaml --skip-token-print' <<END
apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources:
  - resources: [secrets]
    providers: [{aescbc: {keys: [{name: key1, secret: $(head -c 32 /dev/urandom | base64)}]}}, {identity: {}}]
END
}

# join N control-plane|worker
join() {
  local role=
  boot "$1"
  if [[ $2 == control-plane ]]; then
    on 1 'cd /etc/kubernetes && tar -c enc pki/{ca,sa,front-proxy-ca,etcd/ca}.*' | on "$1" 'mkdir -p /etc/kubernetes && tar -xC /etc/kubernetes'
    role="controlPlane: {localAPIEndpoint: {advertiseAddress: $NET.1$1}}"
  fi
  on "$1" 'cat >join.yaml && kubeadm join --config join.yaml' <<END
apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
$role
discovery: {bootstrapToken: {apiServerEndpoint: "$NET.11:6443", token: "$(on 1 kubeadm token create </dev/null)", unsafeSkipCAVerification: true}}
nodeRegistration: {taints: []}
END
}
