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
import io.etcdsnapshot.recover.rule.FreshCopy;
import io.etcdsnapshot.recover.rule.Responses;
import io.etcdsnapshot.recover.window.ManagerEdits;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What is to be taken back of the difference between two states of one object.
 *
 * @param share the two forms that count, which may hold only one manager's changes
 * @param sparesResponses whether what controllers did is left out
 */
record FieldChange(Candidate old, Candidate now, ManagerEdits.Change share, boolean sparesResponses) {
    /** They only describe the other fields. So they go back with those if they can, and are no reason to write or to refuse. */
    private static final Set<Field> DESCRIPTIONS = Set.of(
            Field.of("metadata", "annotations", Bookkeeping.LAST_APPLIED),
            Field.of("metadata", "annotations", "kubernetes.io/change-cause"));

    /** All that a revert may change of an object. */
    static JsonNode formOf(Candidate candidate) {
        var form = (ObjectNode) FreshCopy.comparable(candidate.subject().kind(), candidate.object());
        Field.of("metadata", "annotations", Bookkeeping.LAST_APPLIED)
                .in(candidate.object())
                .asOptional()
                .ifPresent(
                        manifest -> form.withObject("/metadata/annotations").set(Bookkeeping.LAST_APPLIED, manifest));
        return form;
    }

    /** It fails if that cannot be told. */
    static boolean isNone(Candidate old, Candidate now) {
        Kind kind = old.subject().kind();
        if (!old.stored().apiVersion().equals(now.stored().apiVersion())
                && (kind.isBuiltIn() || kind.converted() || now.subject().kind().converted())) {
            throw Failure.of(
                    "it was stored as " + old.stored().apiVersion() + " before the window, and as "
                            + now.stored().apiVersion() + " after it",
                    "`recover --overwrite` sets it back as a whole");
        } else if (!unknownOf(old).equals(unknownOf(now))) {
            old.requireKnownFields();
            now.requireKnownFields();
        }
        return FreshCopy.differences(kind, old.object(), now.object()).isEmpty();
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
        return !takenOutOf(share.after()).changesNothing()
                || share.unsigned().stream().anyMatch(this::counts);
    }

    private boolean counts(Field field) {
        return !DESCRIPTIONS.contains(field) && !(sparesResponses && Responses.include(field, old, now.object()));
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
                .map(Conflict::field)
                .filter(tangle -> merge.reverted().stream().anyMatch(tangle::overlaps))
                .distinct()
                .map(field -> new Conflict(field, field.in(before), field.in(share.after()), field.in(live)));
        return new Merge(
                merge.changesNothing() || !described.conflicts().isEmpty() ? merge.result() : described.result(),
                merge.reverted(),
                Stream.concat(merge.conflicts().stream(), tangles).toList());
    }

    /** The fields that have yet to go back, if the manager was the one to change them. */
    List<String> unsignedIn(JsonNode live) {
        return share.unsigned().stream()
                .filter(field -> counts(field) && !field.in(old.object()).equals(field.in(live)))
                .map(Field::toString)
                .toList();
    }
}
