package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.text.Setting;
import io.etcdsnapshot.tls.Pem;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the name under which the cluster knows this node. It never comes from etcd's member name. */
public record NodeName(Distribution distribution, ServerConfig config, Host host, Reporter reporter) {
    private static final Pattern KUBELET = Pattern.compile("(?:^|,)CN=system:node:([^,]+)");

    /**
     * The name in lower case, and where it was found.
     *
     * @param given the value of {@code --node-name}, its config key or its variable
     */
    public Setting find(Optional<Setting> given) {
        Optional<Setting> named = given.filter(setting -> !setting.value().isBlank());
        Setting found = named.filter(Setting::onCommandLine)
                // A name that is set only in the service's unit shows nowhere else.
                .or(this::inKubeletCertificate)
                .or(() -> named.or(() -> host.hostName().map(name -> new Setting(name, "host name")))
                        .map(this::withNodeId))
                .orElseThrow(() -> Failure.usage("this machine has no host name", "name the node with --node-name"));
        String name = found.value().strip().toLowerCase(Locale.ROOT);
        if (!SnapshotName.isNodeName(name)) {
            throw Failure.usage(
                    "the node name \"" + name + "\" (" + found.origin()
                            + ") may hold only letters, digits, dots, dashes and underscores",
                    "set it with --node-name");
        }
        return new Setting(name, found.origin(), found.onCommandLine());
    }

    private Optional<Setting> inKubeletCertificate() {
        if (!(distribution instanceof RancherServer server)) {
            return Optional.empty();
        }
        Path file = server.data().kubeletCertificate();
        return reporter.attempt("the kubelet's certificate", () -> certifiedIn(file))
                .flatMap(name -> name)
                .map(name -> new Setting(name, file.toString()));
    }

    /** The name that the kubelet of a kubeadm node goes by, whatever we were told to call the node. */
    static Optional<String> ofKubelet(Host host) {
        return Attempt.of(() -> certifiedIn(host.system("/var/lib/kubelet/pki/kubelet-client-current.pem")))
                .value()
                .flatMap(name -> name)
                .or(host::hostName)
                .map(name -> name.toLowerCase(Locale.ROOT));
    }

    private static Optional<String> certifiedIn(Path file) {
        Matcher subject = KUBELET.matcher(
                Pem.certificates(file).getFirst().getSubjectX500Principal().getName());
        return subject.find() ? Optional.of(subject.group(1)) : Optional.empty();
    }

    private Setting withNodeId(Setting name) {
        if (!config.isOn("with-node-id")) {
            return name;
        }
        Optional<String> rootless = distribution instanceof RancherServer server
                ? SmallFiles.text(server.data().path().resolve("agent/etc/rancher/node/id"))
                : Optional.empty();
        return rootless.or(() -> SmallFiles.text(host.system("/etc/rancher/node/id")))
                .map(id -> new Setting(name.value() + "-" + id, name.origin() + ", with the node id"))
                .orElse(name);
    }
}
