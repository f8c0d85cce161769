package io.etcdsnapshot.kube.table;

import static io.etcdsnapshot.kube.table.Cells.NONE;
import static io.etcdsnapshot.kube.table.Cells.UNKNOWN;
import static io.etcdsnapshot.kube.table.Cells.UNSET;
import static io.etcdsnapshot.kube.table.Cells.abridged;
import static io.etcdsnapshot.kube.table.Cells.firstOf;
import static io.etcdsnapshot.kube.table.Cells.items;
import static io.etcdsnapshot.kube.table.Cells.labels;
import static io.etcdsnapshot.kube.table.Cells.selector;
import static io.etcdsnapshot.kube.table.Cells.textAt;
import static io.etcdsnapshot.kube.table.Cells.texts;
import static io.etcdsnapshot.kube.table.Column.AGE;
import static io.etcdsnapshot.kube.table.Column.NAME;
import static io.etcdsnapshot.kube.table.Column.text;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The kinds that give Pods their addresses and their traffic. */
final class NetworkColumns {
    private static final int MOST_SHOWN = 3;

    /** Empty for any other kind. */
    static List<Column> of(String kind) {
        return switch (kind) {
            case "Service" ->
                List.of(
                        NAME,
                        text("Type", "/spec/type"),
                        text("Cluster-IP", "/spec/clusterIP", NONE),
                        text("External-IP", NetworkColumns::externalAddresses),
                        text("Port(s)", NetworkColumns::ports),
                        AGE,
                        text("Selector", service -> labels(service.at("/spec/selector")))
                                .whenWide());
            case "Endpoints" -> List.of(NAME, text("Endpoints", NetworkColumns::endpoints), AGE);
            case "EndpointSlice" ->
                List.of(
                        NAME,
                        text("AddressType", "/addressType"),
                        text(
                                "Ports",
                                slice -> some(items(slice, "/ports")
                                        .map(port -> port.path("port")
                                                .asText(port.path("name").asText("*"))))),
                        text(
                                "Endpoints",
                                slice -> some(items(slice, "/endpoints")
                                        .flatMap(each -> texts(each, "/addresses", "").stream()))),
                        AGE);
            case "Ingress" ->
                List.of(
                        NAME,
                        text("Class", "/spec/ingressClassName", NONE),
                        text("Hosts", NetworkColumns::hosts),
                        text("Address", ingress -> balancers(ingress).collect(joining(","))),
                        text("Ports", ingress -> ingress.at("/spec/tls").isEmpty() ? "80" : "80, 443"),
                        AGE);
            case "IngressClass" ->
                List.of(
                        NAME,
                        text("Controller", "/spec/controller"),
                        text("Parameters", NetworkColumns::parameters),
                        AGE);
            case "NetworkPolicy" ->
                List.of(NAME, text("Pod-Selector", policy -> selector(policy.at("/spec/podSelector"))), AGE);
            case "ServiceCIDR" ->
                List.of(NAME, text("CIDRs", range -> String.join(",", texts(range, "/spec/cidrs", ""))), AGE);
            case "IPAddress" -> List.of(NAME, text("ParentRef", NetworkColumns::parent));
            default -> List.of();
        };
    }

    private static String externalAddresses(JsonNode service) {
        List<String> given = texts(service, "/spec/externalIPs", "");
        return switch (textAt(service, "/spec/type")) {
            case "ClusterIP", "NodePort" -> firstOf(String.join(",", given), NONE);
            case "LoadBalancer" ->
                firstOf(Stream.concat(balancers(service), given.stream()).collect(joining(",")), "<pending>");
            case "ExternalName" -> textAt(service, "/spec/externalName");
            default -> UNKNOWN;
        };
    }

    private static Stream<String> balancers(JsonNode object) {
        return items(object, "/status/loadBalancer/ingress")
                .map(way -> firstOf(textAt(way, "/ip"), textAt(way, "/hostname")))
                .filter(not(String::isEmpty))
                .distinct()
                .sorted();
    }

    private static String ports(JsonNode service) {
        return firstOf(
                items(service, "/spec/ports")
                        .map(port ->
                                textAt(port, "/port") + (port.has("nodePort") ? ":" + textAt(port, "/nodePort") : "")
                                        + "/" + textAt(port, "/protocol"))
                        .collect(joining(",")),
                NONE);
    }

    private static String endpoints(JsonNode endpoints) {
        return endpoints.path("subsets").isEmpty()
                ? NONE
                : abridged(
                        items(endpoints, "/subsets")
                                .flatMap(NetworkColumns::addresses)
                                .toList(),
                        MOST_SHOWN,
                        ",");
    }

    private static Stream<String> addresses(JsonNode subset) {
        List<String> hosts = texts(subset, "/addresses", "/ip");
        return subset.path("ports").isEmpty()
                ? hosts.stream()
                : texts(subset, "/ports", "/port").stream()
                        .flatMap(port -> hosts.stream()
                                .map(host -> (host.contains(":") ? "[" + host + "]" : host) + ":" + port));
    }

    private static String some(Stream<String> all) {
        return firstOf(abridged(all.toList(), MOST_SHOWN, ","), UNSET);
    }

    /** The rules that have no host count among the "more". */
    private static String hosts(JsonNode ingress) {
        List<String> rules = texts(ingress, "/spec/rules", "/host");
        List<String> named = rules.stream().filter(not(String::isEmpty)).toList();
        if (named.size() < MOST_SHOWN
                || (named.size() == MOST_SHOWN && !rules.getLast().isEmpty())) {
            return firstOf(String.join(",", named), "*");
        }
        return abridged(
                Stream.concat(named.stream(), rules.stream().filter(String::isEmpty))
                        .toList(),
                MOST_SHOWN,
                ",");
    }

    private static String parameters(JsonNode ingressClass) {
        JsonNode given = ingressClass.at("/spec/parameters");
        return given.isObject()
                ? Cells.reference(textAt(given, "/kind"), textAt(given, "/apiGroup"), textAt(given, "/name"))
                : NONE;
    }

    private static String parent(JsonNode address) {
        JsonNode parent = address.at("/spec/parentRef");
        String namespace = textAt(parent, "/namespace");
        return Cells.reference(
                textAt(parent, "/resource").toLowerCase(Locale.ROOT),
                textAt(parent, "/group"),
                (namespace.isEmpty() ? "" : namespace + "/") + textAt(parent, "/name"));
    }

    private NetworkColumns() {}
}
