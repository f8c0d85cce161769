package io.etcdsnapshot.distribution;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The commands that point a kubeadm cluster away from the addresses of nodes that are gone.
 *
 * @param stale finds those in a text
 * @param objects finds one by its path in etcd
 */
record AddressChange(Pattern stale, String address, Function<String, Optional<JsonNode>> objects) {
    static final String KUBEADM_CONFIG = "configmaps/kube-system/kubeadm-config";

    private static final String PROXY = "configmaps/kube-system/kube-proxy";
    private static final String INFO = "configmaps/kube-public/cluster-info";
    private static final String KUBECTL = "sudo kubectl --kubeconfig /etc/kubernetes/admin.conf ";

    static Optional<AddressChange> from(
            Stream<String> gone, String address, Function<String, Optional<JsonNode>> objects) {
        return gone.distinct()
                .filter(old -> old.matches("[\\w.:-]+"))
                .map(old -> old.replace(".", "\\."))
                .reduce((one, other) -> one + "|" + other)
                .map(any -> new AddressChange(Pattern.compile("\\b(" + any + ")\\b"), address, objects));
    }

    String applyTo(String text) {
        return stale.matcher(text).replaceAll(address);
    }

    /** Whether kubelets and kube-proxy go by one of those addresses, and not by a load balancer's. */
    boolean movesTheCluster() {
        return isIn(INFO) || isIn(PROXY);
    }

    private boolean isIn(String configMap) {
        return objects.apply(configMap).stream()
                .flatMap(map -> map.path("data").valueStream())
                .anyMatch(value -> stale.matcher(value.asText()).find());
    }

    private String script() {
        return Text.shellWord("s/" + stale.pattern() + "/" + address + "/g");
    }

    /** For a node that has kubeconfigs from before. */
    String onThisNode() {
        return "sudo sh -c " + Text.shellWord("sed -E -i --follow-symlinks \"$0\" /etc/kubernetes/*.conf") + " "
                + script() + " && sudo systemctl restart kubelet";
    }

    List<String> insideTheCluster() {
        var commands = new ArrayList<String>();
        Stream.of(KUBEADM_CONFIG, PROXY, INFO)
                .filter(this::isIn)
                .map(path -> path.split("/", -1))
                .forEach(parts -> commands.add(KUBECTL + "-n " + parts[1] + " get configmap " + parts[2]
                        + " -o yaml | sed -E " + script() + " | " + KUBECTL + "replace -f -"));
        if (isIn(PROXY)) {
            commands.add(KUBECTL + "-n kube-system delete pods -l k8s-app=kube-proxy --wait=false");
        }
        return commands;
    }

    List<String> adviceForOtherNodes() {
        return List.of(
                "The cluster's address changes, so change it in your own kubeconfig too. Then run this on every other node:",
                "  " + onThisNode());
    }
}
