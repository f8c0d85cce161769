package io.etcdsnapshot.doctor;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.distribution.DataDir;
import io.etcdsnapshot.distribution.Distribution;
import io.etcdsnapshot.distribution.RancherServer;
import io.etcdsnapshot.text.Setting;
import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.Set;

/** Looks for {@code etcd-arg} overrides of the values that k3s and RKE2 must generate themselves. */
final class EtcdArgs {
    private static final Set<String> GENERATED = Set.of(
            "name",
            "initial-cluster",
            "initial-advertise-peer-urls",
            "listen-peer-urls",
            "advertise-client-urls",
            "listen-client-urls");

    static Finding check(Distribution distribution) {
        return Finding.attempt(
                "etcd-arg",
                check -> distribution instanceof RancherServer server
                        ? check(check, server)
                        : Finding.skip(check, "only k3s and RKE2 have etcd-arg"));
    }

    private static Finding check(String check, RancherServer server) {
        DataDir data = server.data();
        var overrides = new LinkedHashMap<String, Setting>();
        for (Setting argument : server.config().all("etcd-arg")) {
            String[] parts = argument.value().replaceFirst("^-+", "").split("=", 2);
            if (GENERATED.contains(parts[0]) && parts.length == 2) {
                overrides.put(parts[0], new Setting(parts[1], argument.origin()));
            }
        }
        var faults = new ArrayList<String>();
        // An override on the server's command line shows only in the config that the server wrote for etcd.
        Optional<Setting> cluster =
                Optional.ofNullable(overrides.get("initial-cluster")).or(() -> data.etcdSetting("initial-cluster"));
        Optional<String> member =
                Optional.ofNullable(overrides.get("name")).map(Setting::value).or(data::memberName);
        if (cluster.isPresent()
                && member.isPresent()
                && Text.commaSeparated(cluster.get().value()).stream()
                        .noneMatch(peer -> peer.startsWith(member.get() + "="))) {
            faults.add("initial-cluster (" + cluster.get().origin() + ") lacks the generated member name "
                    + member.get() + ", which stops etcd from starting");
        }
        if (!overrides.isEmpty()) {
            String keys = overrides.entrySet().stream()
                    .map(entry -> entry.getKey() + " (" + entry.getValue().origin() + ")")
                    .collect(joining(", "));
            faults.add("etcd-arg overrides " + keys + ", which " + server.distro() + " does not support");
        }
        return Finding.of(
                check,
                faults,
                "remove the overrides, choose the address with node-ip instead, and restart the server",
                "no generated value is overridden");
    }

    private EtcdArgs() {}
}
