# scripts/lib/package defines our_version, our_files and our_scripts.

# Every rpm can read gzip. zstd needs RHEL 8.2, and xz takes minutes to write.
%global _binary_payload w6.gzdio
%global _binary_filedigest_algorithm 8
# The files must stay as they were built, times included, or the JVM passes over the AOT cache.
%global __os_install_post %{nil}
%global source_date_epoch_from_changelog 0
%global debug_package %{nil}
# These links would clash with those of an installed JDK of the same build.
%global _build_id_links none

Name: etcd-snapshot
Version: %{our_version}
Release: 1
Summary: Back up the etcd of k3s, RKE2, kubeadm and plain clusters
License: See /usr/share/licenses/etcd-snapshot
# Otherwise the package would offer its private Java runtime to others.
AutoReqProv: no
Requires: libc.so.6()(64bit), libgcc_s.so.1()(64bit), libstdc++.so.6()(64bit), libz.so.1()(64bit)

%description
Saves, verifies and restores etcd snapshots on disk and in S3.
It brings its own Java runtime.

%install
mkdir -p "%{buildroot}"
cp -al "%{our_files}" "%{buildroot}/usr"

%preun -f %{our_scripts}/prerm

%posttrans -f %{our_scripts}/postinst

%files
/usr/bin/etcd-snapshot
/usr/lib/etcd-snapshot
/usr/lib/systemd/system/*
/usr/share/etcd-snapshot
/usr/share/bash-completion/completions/*
/usr/share/fish/vendor_completions.d/*
/usr/share/zsh/site-functions/*
%doc /usr/share/doc/etcd-snapshot
%doc /usr/share/man/man1/*
%license /usr/share/licenses/etcd-snapshot
