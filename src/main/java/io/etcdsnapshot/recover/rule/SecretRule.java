package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.text.Json;
import java.util.List;

/** A service account's token is of the account's old uid, so it is left for the controller to fill in again. */
final class SecretRule extends DataRule {
    private static boolean isToken(JsonNode secret) {
        return secret.path("type").asText().equals("kubernetes.io/service-account-token");
    }

    /** A token whose account is missing is deleted. */
    @Override
    public List<Subject> needs(Candidate candidate) {
        JsonNode account = candidate.object().at("/metadata/annotations").path("kubernetes.io/service-account.name");
        return isToken(candidate.object())
                ? List.of(candidate.subject().beside("ServiceAccount", account.asText()))
                : List.of();
    }

    @Override
    public Ruling onCreating(Candidate candidate) {
        return isToken(candidate.object())
                ? Ruling.write("it gets a new token, and the old one stays invalid")
                : super.onCreating(candidate);
    }

    @Override
    public void clean(ObjectNode secret) {
        if (isToken(secret)) {
            Bookkeeping.removeAnnotations(secret, List.of("kubernetes.io/service-account.uid"));
            Json.remove(secret, "/data", List.of("token", "ca.crt", "namespace"));
            if (secret.path("data").isEmpty()) {
                secret.remove("data");
            }
        }
    }

    @Override
    public void keep(JsonNode live, ObjectNode secret) {
        if (isToken(live)) {
            FreshCopy.carryOver(live, secret, "", "data");
        }
    }
}
