package io.etcdsnapshot.cli;

import io.etcdsnapshot.cli.option.SharedOptions;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = RootCommand.NAME,
        header = "Back up and restore the etcd of a k3s, RKE2, kubeadm or plain cluster.",
        description = """
                On a server node, run it with sudo and no flags. It finds etcd, and reads the
                server's config.yaml and then /etc/etcd-snapshot/config.yaml, where more stores
                can be named. Flags' names are config keys, and the server's --s3 flags also
                have an --etcd-s3 spelling.
                """,
        footer = {"sudo etcd-snapshot save", "sudo etcd-snapshot list", "sudo etcd-snapshot doctor"})
final class RootCommand {
    static final String NAME = "etcd-snapshot";

    @Mixin
    final SharedOptions shared = new SharedOptions();
}
