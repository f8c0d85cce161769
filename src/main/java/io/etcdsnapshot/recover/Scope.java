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
import io.etcdsnapshot.recover.window.Window;
import io.etcdsnapshot.text.Text;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The objects that were asked for. */
record Scope(Map<Subject, Role> roles, Set<Subject> named, Exclusions exclusions) {
    static final Scope NONE = new Scope(Map.of(), Set.of(), Exclusions.NONE);
    /** Why an object is in the plan. */
    enum Role {
        NAMED,
        SELECTED,
        /** It lies in a namespace that was named. */
        CONTAINED,
        /** It was asked for, and a window has touched it. */
        TOUCHED,
        /** Another cannot do without it. */
        NEEDED
    }

    static Scope of(Wanted wanted, ClusterState snapshot) {
        ObjectSelection selection = wanted.selection();
        Found found = Found.in(snapshot, selection);
        if (!found.missing().isEmpty()) {
            throw found.missing().getFirst();
        }
        Map<Subject, Role> chosen = rolesOf(found.items(), selection, snapshot);
        if (chosen.isEmpty()) {
            throw nothingIn(snapshot.name(), found.terms(), selection);
        }
        return new Scope(chosen, withRole(chosen, Role.NAMED), Exclusions.of(wanted.excluded(), snapshot));
    }

    /** Of the objects at either end, those that the window has touched, and those that were named. */
    static Scope of(Wanted wanted, Window window, Past after) {
        ObjectSelection selection = wanted.selection();
        List<ObjectSelection.Resolved> terms = selection.resolve(window.before(), window.after());
        var chosen = new LinkedHashMap<Subject, Role>();
        for (ClusterState end : List.of(window.before(), window.after())) {
            List<Entry> entries = end.keys().sorted(ObjectSelection.Resolved.anyOf(end.prefix(), terms));
            rolesOf(entries, selection, end).forEach(chosen::putIfAbsent);
        }
        List<ObjectSelection.Resolved> idle = terms.stream()
                .filter(term -> selection.isByName()
                        && chosen.keySet().stream().noneMatch(subject -> term.matches(subject.key())))
                .toList();
        if (chosen.isEmpty() || !idle.isEmpty()) {
            throw nothingIn(
                    window.before().name() + " or " + window.after().name(), idle.isEmpty() ? terms : idle, selection);
        }
        Set<Subject> named = withRole(chosen, Role.NAMED);
        chosen.keySet()
                .removeIf(subject ->
                        !named.contains(subject) && !window.hasTouched(subject.key()) && !after.isDoomed(subject));
        chosen.replaceAll((_, _) -> Role.TOUCHED);
        return new Scope(chosen, named, Exclusions.of(wanted.excluded(), window.before(), window.after()));
    }

    private static Set<Subject> withRole(Map<Subject, Role> roles, Role role) {
        return roles.keySet().stream()
                .filter(subject -> roles.get(subject) == role)
                .collect(toUnmodifiableSet());
    }

    private static Failure nothingIn(String source, List<ObjectSelection.Resolved> terms, ObjectSelection selection) {
        return Failure.of(
                "nothing in " + source + " matches "
                        + terms.stream().map(String::valueOf).collect(joining(" or "))
                        + (selection.labels().isAny() ? "" : " with those labels"),
                "`etcd-snapshot get` shows what a snapshot holds");
    }

    private static Map<Subject, Role> rolesOf(List<Entry> entries, ObjectSelection selection, ClusterState snapshot) {
        var past = new Past(snapshot);
        var chosen = new LinkedHashMap<Subject, Role>();
        var namespaces = new HashSet<String>();
        for (Entry entry : entries) {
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
        return chosen;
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
        return new Scope(copies, withRole(copies, Role.NAMED), exclusions);
    }

    Scope narrowedTo(Predicate<Subject> wanted) {
        var fewer = new LinkedHashMap<>(roles);
        fewer.keySet().removeIf(not(wanted));
        return new Scope(fewer, named, exclusions);
    }

    Role roleOf(Subject subject) {
        return roles.getOrDefault(subject, Role.NEEDED);
    }

    /** Only such a one is ever overwritten. */
    boolean isChosen(Subject subject) {
        return roleOf(subject) == Role.NAMED || roleOf(subject) == Role.SELECTED;
    }
}
