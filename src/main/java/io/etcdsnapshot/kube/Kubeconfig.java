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
 * @param administrators a person's, and so only for a command that cannot do without one
 */
public record Kubeconfig(Optional<Path> given, Optional<Path> servers, Optional<Path> administrators) {
    public static Kubeconfig of(Path given) {
        return new Kubeconfig(Optional.of(given), Optional.empty(), Optional.empty());
    }

    public Optional<Path> find() {
        return given.or(() -> servers.filter(not(Files::notExists)));
    }

    Path require() {
        return find().or(() -> administrators.filter(not(Files::notExists)))
                .orElseThrow(() -> Failure.of(
                        "there is no kubeconfig"
                                + servers.or(() -> administrators)
                                        .map(file -> " at " + file)
                                        .orElse(""),
                        "name one with --kubeconfig"));
    }
}
