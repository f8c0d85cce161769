package io.etcdsnapshot.recover;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toUnmodifiableSet;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.Found;
import io.etcdsnapshot.inspect.ObjectSelection;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.recover.rule.Past;
import io.etcdsnapshot.recover.rule.Relocation;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.text.Text;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The objects that were asked for. */
record Scope(Map<Subject, Role> roles, Exclusions exclusions) {
    /** Why an object is in the plan. */
    enum Role {
        NAMED,
        SELECTED,
        /** It lies in a namespace that was named. */
        CONTAINED,
        /** Another cannot do without it. */
        NEEDED
    }

    static Scope of(Wanted wanted, ClusterState snapshot) {
        ObjectSelection selection = wanted.selection();
        var past = new Past(snapshot);
        Found found = Found.in(snapshot, selection);
        if (!found.missing().isEmpty()) {
            throw found.missing().getFirst();
        }
        var chosen = new LinkedHashMap<Subject, Role>();
        var namespaces = new HashSet<String>();
        for (Entry entry : found.items()) {
            // The labels of an object that cannot be read may be any, so the plan has to tell of it.
            if (selection.labels().isAny()
                    || !(snapshot.read(entry) instanceof StoredObject object)
                    || selection.labels().matches(object.labels())) {
                Subject subject = past.subjectAt(entry.key());
                chosen.put(subject, selection.isByName() ? Role.NAMED : Role.SELECTED);
                if (subject.kind().is("Namespace")) {
                    namespaces.add(subject.name());
                }
            }
        }
        // The Namespace itself is all that there is of an empty one.
        if (selection.isEverything()) {
            selection
                    .namespace()
                    .map(name -> Subject.of("Namespace", "", name))
                    .filter(past::has)
                    .ifPresent(namespace -> chosen.put(namespace, Role.SELECTED));
        }
        if (!namespaces.isEmpty()) {
            snapshot.keys()
                    .sorted(ObjectKey.where(snapshot.prefix(), key -> namespaces.contains(key.namespace())))
                    .forEach(entry -> chosen.putIfAbsent(past.subjectAt(entry.key()), Role.CONTAINED));
        }
        if (chosen.isEmpty()) {
            throw Failure.of(
                    "nothing in " + snapshot.snapshot().name() + " matches "
                            + found.terms().stream().map(String::valueOf).collect(joining(" or "))
                            + (selection.labels().isAny() ? "" : " with those labels"),
                    "`etcd-snapshot get` shows what a snapshot holds");
        }
        return new Scope(chosen, Exclusions.of(wanted.excluded(), snapshot));
    }

    /** Of the one namespace in which its objects lie. */
    Relocation relocationTo(String namespace) {
        List<String> homes = roles.keySet().stream()
                .map(Subject::home)
                .filter(not(String::isEmpty))
                .distinct()
                .toList();
        if (homes.size() != 1) {
            throw Failure.usage(
                    "--to-namespace copies from one namespace, and these objects are in "
                            + (homes.isEmpty() ? "none" : Text.some(homes)),
                    "name one with -n");
        } else if (homes.contains(namespace)) {
            throw Failure.usage(
                    "--to-namespace names the namespace that the objects are from",
                    "leave it out to recover them there");
        }
        return new Relocation(homes.getFirst(), namespace);
    }

    Scope after(Relocation relocation) {
        var copies = new LinkedHashMap<Subject, Role>();
        roles.forEach((subject, role) -> copies.put(relocation.copyOf(subject), role));
        return new Scope(copies, exclusions);
    }

    Role roleOf(Subject subject) {
        return roles.getOrDefault(subject, Role.NEEDED);
    }

    /** Only such a one is ever overwritten. */
    boolean isChosen(Subject subject) {
        return roleOf(subject) == Role.NAMED || roleOf(subject) == Role.SELECTED;
    }

    Set<Subject> named() {
        return roles.keySet().stream()
                .filter(subject -> roleOf(subject) == Role.NAMED)
                .collect(toUnmodifiableSet());
    }
}
