package io.etcdsnapshot.recover;

import static java.util.function.Predicate.not;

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
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What is to be taken back of the difference between two states of one object.
 *
 * @param isResponse of a field whose change is left to controllers
 */
record FieldChange(Candidate old, Candidate now, Authorship.Share share, Predicate<Field> isResponse) {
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
                || share.unsigned().stream().anyMatch(this::counts);
    }

    private boolean counts(Field field) {
        return !DESCRIPTIONS.contains(field) && !isResponse.test(field);
    }

    Merge takenOutOf(JsonNode live) {
        ObjectNode before = share.before().deepCopy();
        // What the server assigned to an object that was made anew is no change of anybody's.
        if (!old.stored().uid().equals(now.stored().uid())) {
            old.rule().keep(share.after(), before);
        }
        Shape shape = old.shape();
        Merge merge = Merge.of(shape, before, share.after(), live, this::counts);
        Merge described = Merge.of(shape, before, share.after(), merge.result(), DESCRIPTIONS::contains);
        Stream<Conflict> tangles = share.tangles().stream()
                .filter(tangle -> merge.reverted().stream().anyMatch(tangle::overlaps))
                .map(field -> new Conflict(field, field.in(before), field.in(share.after()), field.in(live)));
        return new Merge(
                merge.changesNothing() || !described.conflicts().isEmpty() ? merge.result() : described.result(),
                merge.reverted(),
                Stream.concat(merge.conflicts().stream(), tangles).toList());
    }

    /** The fields that have yet to go back, if their change is one that counts. */
    List<Field> unsignedIn(JsonNode live) {
        return share.unsigned().stream()
                .filter(field -> counts(field) && !field.in(old.object()).equals(field.in(live)))
                .toList();
    }
}
