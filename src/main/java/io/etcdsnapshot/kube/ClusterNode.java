package io.etcdsnapshot.kube;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.snapshot.StoreId;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A Node object.
 *
 * @param member the etcd member that it claims by annotation, or empty
 * @param hostNames the names under which it may hold a lease
 * @param reconciled the stores for which it bears a reconcile annotation
 * @param retention the count among the arguments that its server was started with
 */
public record ClusterNode(
        String name,
        String uid,
        String member,
        Set<String> hostNames,
        Set<StoreId> reconciled,
        Optional<Integer> retention) {
    private static final Pattern RETENTION_ARGUMENT =
            Pattern.compile("\"--etcd-snapshot-retention(?:=|\", ?\")(-?\\d{1,9})\"");

    static ClusterNode read(JsonNode node, ServerNames names) {
        JsonNode metadata = node.path("metadata");
        JsonNode annotations = metadata.path("annotations");
        String name = metadata.path("name").asText();
        return new ClusterNode(
                name,
                metadata.path("uid").asText(),
                annotations.path(names.memberAnnotation()).asText(),
                Stream.of(
                                name,
                                annotations
                                        .path(names.program() + ".io/hostname")
                                        .asText(name),
                                metadata.path("labels")
                                        .path("kubernetes.io/hostname")
                                        .asText(name))
                        .map(host -> host.toLowerCase(Locale.ROOT))
                        .collect(toSet()),
                ServerNames.STORES.stream()
                        .filter(storage -> annotations.has(names.reconciledAnnotation(storage)))
                        .collect(toSet()),
                RETENTION_ARGUMENT
                        .matcher(annotations
                                .path(names.program() + ".io/node-args")
                                .asText())
                        .results()
                        .map(found -> Integer.valueOf(found.group(1)))
                        .reduce((_, last) -> last));
    }
}
