package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.distribution.Distro;
import java.util.Optional;
import picocli.CommandLine.Option;

/** This one is read before the others, since it decides which file and variables they come from. */
public final class DistroOption {
    @Option(
            names = "--distro",
            paramLabel = "k3s|rke2|kubeadm|etcd",
            description = "What runs etcd here. Detected when absent.")
    Optional<Distro> distro = Optional.empty();
}
