package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.snapshot.SnapshotNames;
import io.etcdsnapshot.text.Setting;
import io.etcdsnapshot.tls.Pem;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the name under which the cluster knows this node. It never comes from etcd's member name. */
public final class NodeName {
    private static final Pattern KUBELET = Pattern.compile("(?:^|,)CN=system:node:([^,]+)");

    /**
     * The name in lower case, and where it was found.
     *
     * @param given the value of {@code --node-name}, its config key or its variable
     */
    public static Setting find(Optional<Setting> given, Optional<DataDir> data, ServerConfig config, Host host) {
        Optional<Setting> named = given.filter(setting -> !setting.value().isBlank());
        Setting found = named.filter(setting -> setting.origin().equals(Setting.COMMAND_LINE))
                // A name that is set only in the service's unit shows nowhere else.
                .or(() -> data.flatMap(directory -> inCertificate(directory.kubeletCertificate())))
                .or(() -> named.or(() -> host.hostName().map(name -> new Setting(name, "host name")))
                        .map(name -> withNodeId(name, data, config, host)))
                .orElseThrow(() -> Failure.usage("this machine has no host name", "name the node with --node-name"));
        String name = found.value().strip().toLowerCase(Locale.ROOT);
        if (!SnapshotNames.isNodeName(name)) {
            throw Failure.usage(
                    "the node name \"" + name + "\" (" + found.origin()
                            + ") may hold only letters, digits, dots, dashes and underscores",
                    "set it with --node-name");
        }
        return new Setting(name, found.origin());
    }

    private static Optional<Setting> inCertificate(Path file) {
        return Attempt.of(() -> Pem.certificates(file).getFirst())
                .value()
                .map(leaf -> KUBELET.matcher(leaf.getSubjectX500Principal().getName()))
                .filter(Matcher::find)
                .map(subject -> new Setting(subject.group(1), file.toString()));
    }

    private static Setting withNodeId(Setting name, Optional<DataDir> data, ServerConfig config, Host host) {
        if (!config.isOn("with-node-id")) {
            return name;
        }
        return data.flatMap(directory -> SmallFiles.text(directory.path().resolve("agent/etc/rancher/node/id")))
                .or(() -> SmallFiles.text(host.system("/etc/rancher/node/id")))
                .map(id -> new Setting(name.value() + "-" + id, name.origin() + ", with the node id"))
                .orElse(name);
    }

    private NodeName() {}
}
