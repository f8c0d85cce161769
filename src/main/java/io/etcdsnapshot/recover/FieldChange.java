package io.etcdsnapshot.recover;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.UnknownField;
import io.etcdsnapshot.recover.merge.Conflict;
import io.etcdsnapshot.recover.merge.Field;
import io.etcdsnapshot.recover.merge.Merge;
import io.etcdsnapshot.recover.merge.Shape;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.window.Authorship;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * What is to be taken back of the difference between two states of one object.
 *
 * @param isResponse of a field whose change is left to controllers, given the live object
 */
record FieldChange(Candidate old, Candidate now, Authorship.Share share, BiPredicate<Field, JsonNode> isResponse) {
    /** They only describe the other fields. So they go back with those if they can, and are no reason to write or to refuse. */
    private static final Set<Field> DESCRIPTIONS = Set.of(
            Field.of("metadata", "annotations", Bookkeeping.LAST_APPLIED),
            Field.of("metadata", "annotations", "kubernetes.io/change-cause"));

    /** A difference that only comes of another version, or that lies in a field which cannot be read, would be misjudged. */
    static void requireComparable(Candidate old, Candidate now) {
        Kind kind = old.subject().kind();
        if (!old.stored().apiVersion().equals(now.stored().apiVersion()) && (kind.isBuiltIn() || kind.converted())) {
            throw Failure.of(
                    "it was stored as " + old.stored().apiVersion() + " before the window, and as "
                            + now.stored().apiVersion() + " after it",
                    "`recover --overwrite` sets it back as a whole");
        } else if (!unknownOf(old).equals(unknownOf(now))) {
            old.requireKnownFields();
            now.requireKnownFields();
        }
    }

    private static List<UnknownField> unknownOf(Candidate candidate) {
        return candidate.stored().unknown().stream()
                .filter(not(UnknownField::isInStatus))
                .toList();
    }

    static String listed(List<Field> fields) {
        return Text.some(fields.stream().map(Field::toString).distinct().toList());
    }

    /** Whether there is anything to take back, whatever the live object is like. */
    boolean counts() {
        return (!share.before().equals(share.after())
                        && !takenOutOf(share.after()).changesNothing())
                || share.unsigned().stream().anyMatch(field -> counts(field, share.after()));
    }

    private boolean counts(Field field, JsonNode live) {
        return !DESCRIPTIONS.contains(field) && !isResponse.test(field, live);
    }

    Merge takenOutOf(JsonNode live) {
        ObjectNode before = share.before().deepCopy();
        // What the server assigned to an object that was made anew is no change of anybody's.
        if (!old.stored().uid().equals(now.stored().uid())) {
            old.rule().keep(share.after(), before);
        }
        Shape shape = old.shape();
        Merge merge = Merge.of(shape, before, share.after(), live, field -> counts(field, live));
        Merge described = Merge.of(shape, before, share.after(), merge.result(), DESCRIPTIONS::contains);
        Stream<Conflict> tangles = share.tangles().stream()
                .filter(tangle -> merge.reverted().stream().anyMatch(tangle::overlaps))
                .map(field -> new Conflict(field, field.in(before), field.in(share.after()), field.in(live)));
        return new Merge(
                merge.changesNothing() || !described.conflicts().isEmpty() ? merge.result() : described.result(),
                merge.reverted(),
                Stream.concat(merge.conflicts().stream(), tangles).toList());
    }

    /** What the window changed of an object's owners and finalizers, which are never reverted. */
    List<String> notesOnTies(JsonNode live) {
        return Stream.of("ownerReferences", "finalizers")
                .filter(name -> !tiesOf(old.object(), name).equals(tiesOf(now.object(), name))
                        && !tiesOf(old.object(), name).equals(tiesOf(live, name)))
                .map(name -> "the change to its " + name + " stays")
                .toList();
    }

    private static Set<String> tiesOf(JsonNode object, String name) {
        return object.path("metadata")
                .path(name)
                .valueStream()
                .map(tie -> tie.asText()
                        + tie.path("kind").asText()
                        + tie.path("name").asText())
                .collect(toSet());
    }

    /** The fields that have yet to go back, if their change is one that counts. */
    List<Field> unsignedIn(JsonNode live) {
        return share.unsigned().stream()
                .filter(field -> counts(field, live) && !field.in(old.object()).equals(field.in(live)))
                .toList();
    }
}
