package io.etcdsnapshot.serve;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A condition on some of an object's fields, as in {@code spec.nodeName=a,status.phase!=Failed}. */
record FieldSelector(List<Term> terms) {
    private static final Pattern TERM =
            Pattern.compile("\\G,*+(?<field>[^=!,]++)(?<sign>!=|==?+)(?<value>(?:\\\\[\\\\,=]|[^\\\\,=])*+)(?:,++|$)");

    /** Beyond an object's name and namespace. Each is also the field's path, unless {@link #pointersOf} knows better. */
    private static final Map<String, String> SELECTABLE = Map.of(
            "Pod",
                    "spec.nodeName,spec.restartPolicy,spec.schedulerName,spec.serviceAccountName,spec.hostNetwork,status.phase,status.podIP,status.nominatedNodeName",
            "Event",
                    "involvedObject.kind,involvedObject.namespace,involvedObject.name,involvedObject.uid,involvedObject.apiVersion,involvedObject.resourceVersion,involvedObject.fieldPath,reason,reportingComponent,source,type",
            "Secret", "type",
            "Service", "spec.clusterIP,spec.type",
            "Namespace", "status.phase",
            "Node", "spec.unschedulable",
            "Job", "status.successful",
            "ReplicationController", "status.replicas",
            "CertificateSigningRequest", "spec.signerName",
            "ResourceSlice", "spec.nodeName,spec.driver");

    private static final String NAME = "metadata.name";
    private static final String NAMESPACE = "metadata.namespace";

    /** @param absent what the field equals in an object that lacks it */
    record Term(String field, List<JsonPointer> places, String absent, boolean equal, String value) {
        boolean accepts(String actual) {
            return actual.equals(value) == equal;
        }

        boolean isOnKey() {
            return field.equals(NAME) || field.equals(NAMESPACE);
        }
    }

    static FieldSelector parse(String text, Resource resource) {
        var terms = new ArrayList<Term>();
        Matcher term = TERM.matcher(text);
        int end = 0;
        for (; term.find(); end = term.end()) {
            String field =
                    resource.isNewerEvents() ? NewerEvents.olderPathOf(term.group("field")) : term.group("field");
            if (!selectableIn(resource).contains(field)) {
                throw Refusal.badRequest("field label not supported: " + field);
            }
            boolean builtIn = resource.kind().isBuiltIn();
            terms.add(new Term(
                    field,
                    pointersOf(field, builtIn).map(JsonPointer::compile).toList(),
                    builtIn ? zeroOf(field) : "",
                    !term.group("sign").equals("!="),
                    term.group("value").replaceAll("\\\\(.)", "$1")));
        }
        if (end < text.length()) {
            throw Refusal.badRequest("\"" + text + "\" is not a field selector");
        }
        return new FieldSelector(terms);
    }

    private static List<String> selectableIn(Resource resource) {
        Stream<String> defined = resource.kind().definedVersion(resource.version()).stream()
                .flatMap(version -> version.selectableFields().valueStream())
                .map(field -> field.path("jsonPath").asText().replaceFirst("^\\.", ""));
        List<String> builtIn =
                Text.commaSeparated(SELECTABLE.getOrDefault(resource.kind().builtInName(), ""));
        return Stream.concat(Stream.of(NAME, NAMESPACE), Stream.concat(builtIn.stream(), defined))
                .toList();
    }

    private static Stream<String> pointersOf(String field, boolean builtIn) {
        return switch (builtIn ? field : "") {
            case "source" -> Stream.of("/source/component", "/reportingComponent");
            case "status.successful" -> Stream.of("/status/succeeded");
            default -> Stream.of("/" + field.replace('.', '/'));
        };
    }

    private static String zeroOf(String field) {
        return switch (field) {
            case "spec.hostNetwork", "spec.unschedulable" -> "false";
            case "status.successful", "status.replicas" -> "0";
            default -> "";
        };
    }

    boolean looksInside() {
        return !terms.stream().allMatch(Term::isOnKey);
    }

    /** As far as that can be told without reading the object. */
    boolean mayMatch(ObjectKey key) {
        return terms.stream()
                .filter(Term::isOnKey)
                .allMatch(term -> term.accepts(term.field().equals(NAME) ? key.name() : key.namespace()));
    }

    /** Of an object whose key {@link #mayMatch}. */
    boolean matches(JsonNode object) {
        return terms.stream()
                .filter(not(Term::isOnKey))
                .allMatch(term -> term.accepts(term.places().stream()
                        .map(place -> object.at(place).asText(""))
                        .filter(not(String::isEmpty))
                        .findFirst()
                        .orElse(term.absent())));
    }
}
