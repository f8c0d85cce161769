package io.etcdsnapshot.snapshot;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Digests;
import java.util.Optional;
import java.util.stream.Stream;

/** What a snapshot is of, with the etcd that held it. */
public sealed interface ClusterId {

    /** The word for an etcd that holds no Kubernetes cluster, in summaries and for {@code --cluster}. */
    String NONE = "none";

    EtcdIdentity etcd();

    /** By the uid of its {@code kube-system} Namespace. */
    record Kubernetes(String id, EtcdIdentity etcd) implements ClusterId {}

    /** A Kubernetes cluster whose uid is encrypted, with a key that we do not have. */
    record Encrypted(EtcdIdentity etcd) implements ClusterId {}

    /** An etcd that holds no Kubernetes cluster, and is not what a wipe has left of one. */
    record Plain(EtcdIdentity etcd) implements ClusterId {}

    /** Nothing says what it holds, or ought to. */
    record Unknown(EtcdIdentity etcd) implements ClusterId {}

    /** Of a stored id, which is a uid, {@link #NONE} or empty. */
    static ClusterId of(String stored, EtcdIdentity etcd) {
        return switch (stored) {
            case "" -> new Unknown(etcd);
            case NONE -> new Plain(etcd);
            default -> new Kubernetes(stored, etcd);
        };
    }

    /** The same kind of thing, in another etcd. */
    default ClusterId in(EtcdIdentity other) {
        return switch (this) {
            case Kubernetes known -> new Kubernetes(known.id(), other);
            case Encrypted _ -> new Encrypted(other);
            case Plain _ -> new Plain(other);
            case Unknown _ -> new Unknown(other);
        };
    }

    default Optional<String> uid() {
        return this instanceof Kubernetes known ? Optional.of(known.id()) : Optional.empty();
    }

    default boolean isKubernetes() {
        return this instanceof Kubernetes || this instanceof Encrypted;
    }

    /** What the operator sees, and gives to {@code --cluster}. Etcd's own ids can be the same for two. */
    default Optional<String> label() {
        if (!isKubernetes() && !etcd().site().isEmpty()) {
            return Optional.of(Digests.shortSha256(etcd().site() + etcd().clientPort() + etcd().id(), 16));
        }
        boolean byAnchor = this instanceof Encrypted || etcd().hasIdsOfAnyMachine();
        return uid().or(() -> Stream.of(byAnchor ? etcd().anchor() : "", etcd().id())
                        .filter(not(String::isEmpty))
                        .findFirst())
                .or(() -> etcd().members().stream().findFirst().map(member -> Long.toHexString(member.id())));
    }

    default boolean isCalled(String start) {
        return (start.equals(NONE) && !isKubernetes())
                || label().filter(label -> label.startsWith(start)).isPresent();
    }
}
