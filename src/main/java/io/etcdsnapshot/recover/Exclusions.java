package io.etcdsnapshot.recover;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.ObjectSelection;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.recover.rule.Subject;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The objects that are to be left out, in whichever namespace. A namespace that is named takes its contents along. */
record Exclusions(List<ObjectSelection.Resolved> terms) {
    static final Exclusions NONE = new Exclusions(List.of());
    static final String NOTE = "it is excluded";

    /** A mistyped word would protect nothing, so each has to be known to one of the states. */
    static Exclusions of(List<ObjectSelection> excluded, ClusterState... states) {
        List<ObjectSelection.Resolved> terms =
                excluded.stream().flatMap(each -> each.resolve(states).stream()).toList();
        for (ObjectSelection.Resolved term : terms) {
            if (term.term().name().isPresent()
                    && Stream.of(states)
                            .allMatch(state -> state.keys()
                                    .sorted(ObjectKey.where(state.prefix(), term::matches))
                                    .isEmpty())) {
                throw Failure.usage(
                        "--exclude names " + term + ", which " + states[0].name() + " does not have", "check the name");
            }
        }
        return new Exclusions(terms);
    }

    boolean has(Subject subject) {
        return terms.stream()
                .anyMatch(term -> term.matches(subject.key())
                        || (term.names("Namespace") && term.term().name().equals(Optional.of(subject.namespace()))));
    }
}
