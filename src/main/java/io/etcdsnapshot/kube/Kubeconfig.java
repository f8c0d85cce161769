package io.etcdsnapshot.kube;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The one kubeconfig that we use.
 *
 * @param servers where the server writes its own, once it has started
 */
public record Kubeconfig(Optional<Path> given, Optional<Path> servers) {
    public Optional<Path> find() {
        return given.or(() -> servers.filter(not(Files::notExists)));
    }

    Path require() {
        return find().orElseThrow(() -> Failure.of(
                "there is no kubeconfig" + servers.map(file -> " at " + file).orElse(""),
                "name one with --kubeconfig"));
    }
}
