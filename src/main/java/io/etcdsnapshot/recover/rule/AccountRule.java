package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.Optional;

/** A ServiceAccount. A controller gives each new namespace a bare one called default, a moment later. */
final class AccountRule implements Rule {
    @Override
    public Rank rank() {
        return Rank.ROLES_AND_ACCOUNTS;
    }

    @Override
    public Optional<String> reasonToSkip(Subject subject, JsonNode stored, Past past) {
        return isPlaceholder(subject, stored) ? Optional.of(Rules.MADE_AGAIN) : Optional.empty();
    }

    @Override
    public boolean isPlaceholder(Subject subject, JsonNode account) {
        ObjectNode rest = FreshCopy.of(subject.kind(), account);
        Json.remove(rest, "/metadata", List.of("name", "namespace"));
        return subject.name().equals("default")
                && rest.path("metadata").isEmpty()
                && rest.without(List.of("apiVersion", "kind", "metadata")).isEmpty();
    }

    @Override
    public void clean(ObjectNode account) {
        String token = account.at("/metadata/name").asText() + "-token-";
        FreshCopy.removeItems(
                account, "secrets", secret -> secret.path("name").asText().startsWith(token));
    }
}
