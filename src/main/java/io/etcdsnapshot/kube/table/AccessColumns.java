package io.etcdsnapshot.kube.table;

import static io.etcdsnapshot.kube.table.Cells.NONE;
import static io.etcdsnapshot.kube.table.Cells.UNSET;
import static io.etcdsnapshot.kube.table.Cells.condition;
import static io.etcdsnapshot.kube.table.Cells.firstOf;
import static io.etcdsnapshot.kube.table.Cells.items;
import static io.etcdsnapshot.kube.table.Cells.selector;
import static io.etcdsnapshot.kube.table.Cells.textAt;
import static io.etcdsnapshot.kube.table.Cells.texts;
import static io.etcdsnapshot.kube.table.Column.AGE;
import static io.etcdsnapshot.kube.table.Column.NAME;
import static io.etcdsnapshot.kube.table.Column.count;
import static io.etcdsnapshot.kube.table.Column.number;
import static io.etcdsnapshot.kube.table.Column.text;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The kinds that decide who may ask what of an API server. */
final class AccessColumns {
    /** Empty for any other kind. */
    static List<Column> of(String kind) {
        return switch (kind) {
            case "ServiceAccount" -> List.of(NAME, count("Secrets", "/secrets"), AGE);
            case "RoleBinding", "ClusterRoleBinding" ->
                List.of(
                        NAME,
                        text(
                                "Role",
                                binding -> textAt(binding, "/roleRef/kind") + "/" + textAt(binding, "/roleRef/name")),
                        AGE,
                        subjects("User"),
                        subjects("Group"),
                        subjects("ServiceAccount"));
            case "CertificateSigningRequest" ->
                List.of(
                        NAME,
                        AGE,
                        text("SignerName", "/spec/signerName", NONE),
                        text("Requestor", "/spec/username"),
                        text("RequestedDuration", AccessColumns::lifetime),
                        text("Condition", AccessColumns::decision));
            case "ClusterTrustBundle" -> List.of(NAME, text("SignerName", "/spec/signerName", NONE));
            case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration" ->
                List.of(NAME, count("Webhooks", "/webhooks"), AGE);
            case "ValidatingAdmissionPolicy" -> policy(count("Validations", "/spec/validations"));
            case "MutatingAdmissionPolicy" -> policy(count("Mutations", "/spec/mutations"));
            case "ValidatingAdmissionPolicyBinding", "MutatingAdmissionPolicyBinding" ->
                List.of(NAME, text("PolicyName", "/spec/policyName"), text("ParamRef", AccessColumns::parameters), AGE);
            case "FlowSchema" ->
                List.of(
                        NAME,
                        text("PriorityLevel", "/spec/priorityLevelConfiguration/name"),
                        number("MatchingPrecedence", "/spec/matchingPrecedence"),
                        text("DistinguisherMethod", "/spec/distinguisherMethod/type", NONE),
                        AGE,
                        text(
                                "MissingPL",
                                schema -> condition(schema, "Dangling")
                                        .map(found -> textAt(found, "/status"))
                                        .orElse("?")));
            case "PriorityLevelConfiguration" ->
                List.of(
                        NAME,
                        text("Type", "/spec/type"),
                        text("NominalConcurrencyShares", "/spec/limited/nominalConcurrencyShares", NONE),
                        text("Queues", "/spec/limited/limitResponse/queuing/queues", NONE),
                        text("HandSize", "/spec/limited/limitResponse/queuing/handSize", NONE),
                        text("QueueLengthLimit", "/spec/limited/limitResponse/queuing/queueLengthLimit", NONE),
                        AGE);
            default -> List.of();
        };
    }

    private static Column subjects(String kind) {
        return text(
                        kind + "s",
                        binding -> items(binding, "/subjects")
                                .filter(subject -> textAt(subject, "/kind").equals(kind))
                                .map(subject ->
                                        (kind.equals("ServiceAccount") ? textAt(subject, "/namespace") + "/" : "")
                                                + textAt(subject, "/name"))
                                .collect(joining(", ")))
                .whenWide();
    }

    private static String lifetime(JsonNode request) {
        JsonNode seconds = request.at("/spec/expirationSeconds");
        return seconds.isNumber() ? Ages.written(Duration.ofSeconds(seconds.asLong())) : NONE;
    }

    private static String decision(JsonNode request) {
        List<String> conditions = texts(request, "/status/conditions", "/type");
        return Stream.of("Denied", "Approved")
                        .filter(conditions::contains)
                        .findFirst()
                        .orElse("Pending")
                + (conditions.contains("Failed") ? ",Failed" : "")
                + (textAt(request, "/status/certificate").isEmpty() ? "" : ",Issued");
    }

    private static List<Column> policy(Column rules) {
        return List.of(
                NAME,
                rules,
                text("ParamKind", policy -> {
                    JsonNode kind = policy.at("/spec/paramKind");
                    return kind.isObject() ? textAt(kind, "/apiVersion") + "/" + textAt(kind, "/kind") : UNSET;
                }),
                AGE);
    }

    private static String parameters(JsonNode binding) {
        JsonNode reference = binding.at("/spec/paramRef");
        if (reference.has("name")) {
            return firstOf(textAt(reference, "/namespace"), "*") + "/" + textAt(reference, "/name");
        }
        return reference.has("selector") ? selector(reference.path("selector")) : UNSET;
    }

    private AccessColumns() {}
}
