package io.etcdsnapshot.recover.rule;

import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.ObjectKey;
import java.util.ArrayList;
import java.util.List;

/** An object that a recovery is about. */
public record Subject(Kind kind, ObjectKey key) {
    public static Subject of(String builtIn, String namespace, String name) {
        return of(BuiltInKinds.named(builtIn), namespace, name);
    }

    public static Subject of(Kind kind, String namespace, String name) {
        return new Subject(kind, kind.keyOf(namespace, name));
    }

    public String namespace() {
        return key.namespace();
    }

    public String name() {
        return key.name();
    }

    /** Its namespace, where a Namespace is in itself. */
    public String home() {
        return kind.is("Namespace") ? name() : namespace();
    }

    /** An object of a built-in kind in the same namespace, or in none if that kind has none. */
    Subject beside(String builtIn, String name) {
        return of(builtIn, namespace(), name);
    }

    /** Helm's records hold the values of a release's Secrets, even where they are ConfigMaps. */
    public boolean holdsSecrets() {
        return kind.is("Secret") || HelmRelease.isRecord(this);
    }

    /** Its namespace and its definition. Whatever ends those ends it too. */
    public List<Subject> holders() {
        var holders = new ArrayList<Subject>();
        if (!namespace().isEmpty()) {
            holders.add(beside("Namespace", namespace()));
        }
        if (!kind.isBuiltIn()) {
            holders.add(definition());
        }
        return holders;
    }

    Subject definition() {
        return beside("CustomResourceDefinition", kind.resource());
    }

    /** A key tells its kind, which takes far longer to compare. */
    @Override
    public boolean equals(Object other) {
        return other instanceof Subject subject && key.equals(subject.key);
    }

    @Override
    public int hashCode() {
        return key.hashCode();
    }

    /** As in {@code kubectl get -o name}. */
    @Override
    public String toString() {
        return kind.qualified() + "/" + key.name();
    }
}
