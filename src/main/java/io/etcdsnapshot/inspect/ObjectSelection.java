package io.etcdsnapshot.inspect;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.LabelSelector;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.text.Spelling;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Objects, named as kubectl takes them.
 *
 * @param namespace empty for all of them, and for the objects that have none
 */
public record ObjectSelection(List<Term> terms, Optional<String> namespace, LabelSelector labels) implements Selection {
    public static final String ALL = "all";

    /** The word for a kind, a category or {@link #ALL}, and perhaps one object's name. */
    public record Term(String word, Optional<String> name, Predicate<Key> mayHold) {
        static Term of(String word, Optional<String> name) {
            if (word.isEmpty()
                    || name.filter(given -> given.isEmpty() || given.contains("/"))
                            .isPresent()) {
                throw Failure.usage(
                        "\"" + word + name.map(given -> "/" + given).orElse("") + "\" names no kind or no object",
                        "write KIND NAME, or KIND/NAME, and give the namespace with -n");
            }
            Predicate<Key> ofKind = BuiltInKinds.all().stream()
                    .filter(kind -> kind.isCalled(word))
                    .findFirst()
                    .map(Kind::keysUnderAnyPrefix)
                    .orElse(_ -> true);
            Key end = Key.of(name.map(given -> "/" + given).orElse(""));
            // The name goes first, since it rules most keys out without a search.
            return new Term(word, name, key -> key.endsWith(end) && ofKind.test(key));
        }

        public boolean isAll() {
            return word.equalsIgnoreCase(ALL);
        }

        @Override
        public String toString() {
            return word + name.map(given -> "/" + given).orElse("");
        }
    }

    /** A term, with the kinds that its word stands for in some cluster. There are none for {@link #ALL}. */
    public record Resolved(Term term, List<Kind> kinds, Optional<String> namespace) {
        public static Predicate<Key> anyOf(KeyPrefix prefix, List<Resolved> terms) {
            return ObjectKey.where(prefix, key -> terms.stream().anyMatch(term -> term.matches(key)));
        }

        public boolean matches(ObjectKey key) {
            return matchesAnywhere(key)
                    && (namespace.isEmpty()
                            || namespace.get().equals(key.namespace())
                            || (key.namespace().isEmpty() && !term.isAll()));
        }

        public boolean matchesAnywhere(ObjectKey key) {
            return (term.isAll()
                            || kinds.stream().anyMatch(kind -> kind.directory().equals(key.directory())))
                    && term.name().map(key.name()::equals).orElse(true);
        }

        public boolean isNamespaced() {
            return term.isAll() || kinds.stream().anyMatch(Kind::namespaced);
        }

        /** Whether the operator spelled the kind out. */
        public boolean names(String kind) {
            return kinds.stream().anyMatch(each -> each.is(kind));
        }

        /** For an object that was named. It says where else there is one of that name. */
        public Failure notFoundIn(ClusterState state) {
            List<String> elsewhere = state.keys().sorted(term.mayHold()).stream()
                    .flatMap(entry -> state.objectAt(entry.key()).stream())
                    .filter(this::matchesAnywhere)
                    .map(ObjectKey::namespace)
                    .distinct()
                    .toList();
            return Failure.of(
                    state.snapshot().name() + " has no " + this,
                    elsewhere.isEmpty()
                            ? "`etcd-snapshot history` shows which snapshots have an object"
                            : "there is one in " + Text.some(elsewhere) + ", which -n can name");
        }

        @Override
        public String toString() {
            return term
                    + namespace
                            .filter(_ -> isNamespaced())
                            .map(name -> " in the namespace " + name)
                            .orElse("");
        }
    }

    /** From {@code KIND[,KIND] [NAME…]}, or from {@code KIND/NAME…}. */
    public static ObjectSelection parse(List<String> operands, Optional<String> namespace, LabelSelector labels) {
        List<String> names = operands.subList(1, operands.size());
        Stream<Term> terms = operands.getFirst().contains("/")
                ? operands.stream()
                        .map(operand -> (operand.contains("/") ? operand : "/" + operand).split("/", 2))
                        .map(parts -> Term.of(parts[0], Optional.of(parts[1])))
                : Stream.of(operands.getFirst().split(",", -1))
                        .flatMap(word -> names.isEmpty()
                                ? Stream.of(Term.of(word, Optional.empty()))
                                : names.stream().map(name -> Term.of(word, Optional.of(name))));
        var selection = new ObjectSelection(terms.toList(), namespace, labels);
        if (selection.isByName() && !labels.isAny()) {
            throw Failure.usage("a name and --selector cannot be used together", "leave one of them out");
        }
        return selection;
    }

    @Override
    public boolean mayHold(Key key) {
        return terms.stream().anyMatch(term -> term.mayHold().test(key));
    }

    @Override
    public boolean isByName() {
        return terms.getFirst().name().isPresent();
    }

    /** Whether nothing but the namespace narrows it. */
    public boolean isEverything() {
        return !isByName() && labels.isAny() && terms.stream().anyMatch(Term::isAll);
    }

    /** A kind has to be known to one of the clusters. */
    public List<Resolved> resolve(ClusterState... clusters) {
        return resolve(term -> required(kindsIn(List.of(clusters), term), term, clusters[0]));
    }

    /** A term for which there is no kind matches nothing. */
    List<Resolved> resolve(Function<Term, List<Kind>> kinds) {
        return terms.stream()
                .map(term -> new Resolved(term, term.isAll() ? List.of() : kinds.apply(term), namespace))
                .toList();
    }

    static List<Kind> kindsIn(List<ClusterState> clusters, Term term) {
        return clusters.stream()
                .flatMap(cluster -> cluster.kinds().called(term.word()).stream())
                .distinct()
                .toList();
    }

    static List<Kind> required(List<Kind> kinds, Term term, ClusterState cluster) {
        if (kinds.isEmpty()) {
            throw unknownKind(term.word(), cluster);
        }
        return kinds;
    }

    static Failure unknownKind(String word, ClusterState cluster) {
        if (cluster.kinds().hasUnreadDefinitions()) {
            return Failure.of(
                    "no kind called \"" + word + "\" was found, but not every CustomResourceDefinition could be read",
                    "`etcd-snapshot get SNAPSHOT crds` tells why");
        }
        List<String> near = Spelling.near(word, cluster.kinds().names());
        String otherwise = cluster.isKubernetes()
                ? "`etcd-snapshot inspect --top 1000` shows the kinds in a snapshot"
                : "it is no Kubernetes cluster's, so name a key that starts with /, or use --prefix";
        return Failure.usage(
                cluster.snapshot().name() + " has no kind called \"" + word + "\"",
                near.isEmpty() ? otherwise : "did you mean " + Text.some(near) + "?");
    }
}
