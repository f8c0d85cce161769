package io.etcdsnapshot.recover.rule;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.text.Json;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A Service gives up as little as it can of its old address and node ports, and only if the server will not have them. */
public final class ServiceRule implements Rule {
    /** By which a load balancer or a DNS controller is asked for one certain address or name. */
    private static final Pattern ASKS_FOR_AN_ADDRESS = Pattern.compile(
            "(?i).*/(.*load-?balancer-?ip.*|(lb-ipam-)?ips|(internal-)?hostname|.*eip-allocations|.*pip-name|.*load-balancer-name|allow-shared-ip)");

    @Override
    public Rank rank() {
        return Rank.SETTINGS;
    }

    @Override
    public boolean mayServeWebhooks() {
        return true;
    }

    @Override
    public void keep(JsonNode live, ObjectNode service) {
        if (!service.at("/spec/type").asText().equals("ExternalName") && isHeadless(live) == isHeadless(service)) {
            FreshCopy.carryOver(live, service, "/spec", "clusterIP", "clusterIPs");
        }
    }

    @Override
    public void detach(ObjectNode service) {
        service.setAll(withoutNodePorts(withoutAddress(service), placesOfNodePorts(service)));
        Json.remove(service, "/spec", List.of("loadBalancerIP", "externalIPs"));
        Bookkeeping.removeAnnotations(
                service,
                service.at("/metadata/annotations")
                        .propertyStream()
                        .map(Map.Entry::getKey)
                        .filter(ASKS_FOR_AN_ADDRESS.asMatchPredicate())
                        .toList());
    }

    /** Whether it is a Service with a node port that another in its namespace has in the snapshot. */
    public static boolean hasTakenANodePort(Candidate later) {
        List<JsonNode> ports = later.subject().kind().is("Service")
                ? later.object().path("spec").findValues("nodePort")
                : List.of();
        Past past = later.scene().past();
        return !ports.isEmpty()
                && past.all("Service", later.subject().namespace()).stream()
                        .flatMap(other -> past.objectOf(other).stream())
                        .anyMatch(other ->
                                !Collections.disjoint(ports, other.path("spec").findValues("nodePort")));
    }

    private static boolean isHeadless(JsonNode service) {
        return service.at("/spec/clusterIP").asText().equals("None");
    }

    private static List<String> placesOfNodePorts(ObjectNode service) {
        return Stream.concat(
                        IntStream.range(0, service.at("/spec/ports").size()).mapToObj(i -> "/spec/ports/" + i),
                        Stream.of("/spec"))
                .toList();
    }

    @Override
    public Stream<ObjectNode> fallbacks(Candidate candidate, ObjectNode service, ObjectApi.Answer.Refused refusal) {
        // The server takes a health check's port that is in use for a fault of its own.
        if (!refusal.invalid() && !service.path("spec").has("healthCheckNodePort")) {
            return Stream.empty();
        }
        List<String> ports = placesOfNodePorts(service);
        return Stream.of(Stream.of(List.<String>of()), ports.stream().map(List::of), Stream.of(ports))
                .flatMap(choices -> choices)
                .map(places -> withoutNodePorts(service, places))
                .flatMap(form -> Stream.of(form, withoutAddress(form)))
                .filter(not(service::equals))
                .distinct();
    }

    public static ObjectNode withoutAddress(ObjectNode service) {
        ObjectNode copy = service.deepCopy();
        if (!isHeadless(service)) {
            Json.remove(copy, "/spec", List.of("clusterIP", "clusterIPs"));
        }
        return copy;
    }

    private static ObjectNode withoutNodePorts(ObjectNode service, List<String> places) {
        ObjectNode copy = service.deepCopy();
        places.forEach(place -> Json.remove(copy, place, List.of("nodePort", "healthCheckNodePort")));
        return copy;
    }
}
