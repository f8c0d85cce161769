package io.etcdsnapshot.cli;

import io.etcdsnapshot.cli.option.SharedOptions;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = RootCommand.NAME,
        header = "Back up the etcd of a k3s, RKE2, kubeadm or plain cluster, to disk and S3.",
        description = """
                On a k3s or RKE2 server, run it with sudo and no flags: it finds etcd, and reads the server's
                config.yaml, then /etc/etcd-snapshot/config.yaml, where more stores can be named. The server's --s3 flags
                also have an --etcd-s3 spelling, and flags' names are config keys.
                """,
        footer = {"sudo etcd-snapshot save", "sudo etcd-snapshot list", "sudo etcd-snapshot doctor"})
final class RootCommand {
    static final String NAME = "etcd-snapshot";

    @Mixin
    final SharedOptions shared = new SharedOptions();
}
