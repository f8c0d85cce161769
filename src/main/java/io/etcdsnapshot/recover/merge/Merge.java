package io.etcdsnapshot.recover.merge;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.text.Json;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Takes the change from one state of an object to another out of a third.
 *
 * @param result the third state, with the old value in each field that is reverted or in conflict. It shares nodes with all three.
 */
public record Merge(ObjectNode result, List<Field> reverted, List<Conflict> conflicts) {
    /** It leaves alone the fields whose change does not count. */
    public static Merge of(Shape shape, JsonNode before, JsonNode after, JsonNode live, Predicate<Field> counts) {
        var walk = new Walk(counts, new ArrayList<>(), new ArrayList<>());
        JsonNode result = walk.merge(new Place(Field.ROOT, shape, before, after, live));
        return new Merge((ObjectNode) result, List.copyOf(walk.reverted), List.copyOf(walk.conflicts));
    }

    /** The fields in which two states of an object differ. */
    public static List<Field> differences(Shape shape, JsonNode one, JsonNode other) {
        return of(shape, one, other, other, _ -> true).reverted();
    }

    public boolean changesNothing() {
        return reverted.isEmpty() && conflicts.isEmpty();
    }

    /** Those in which the result differs from the live object. */
    public List<Field> fields() {
        return Stream.concat(reverted.stream(), conflicts.stream().map(Conflict::field))
                .toList();
    }

    /** One field, in each of the three states. */
    private record Place(Field field, Shape shape, JsonNode before, JsonNode after, JsonNode live) {
        Place member(String name) {
            return new Place(
                    field.then(new Field.Member(name)),
                    shape.member(name),
                    before.path(name),
                    after.path(name),
                    live.path(name));
        }

        boolean holdsOnly(Predicate<JsonNode> type) {
            return Stream.of(before, after, live).allMatch(value -> value.isMissingNode() || type.test(value));
        }

        /** Half a struct would mean nothing, so one that some state lacks is one value. */
        boolean goesByMember() {
            return holdsOnly(JsonNode::isObject)
                    && !shape.isAtomic()
                    && (shape.isMap() || (isInAll() && !hasSwappedTwice()));
        }

        boolean isInAll() {
            return before.isObject() && after.isObject() && live.isObject();
        }

        /** As a volume may have its source, or a probe its kind, of which there can be only one. */
        private boolean hasSwappedTwice() {
            return hasItsOwnPart(before, after, live)
                    && hasItsOwnPart(after, before, live)
                    && hasItsOwnPart(live, before, after);
        }

        private static boolean hasItsOwnPart(JsonNode struct, JsonNode second, JsonNode third) {
            return struct.propertyStream()
                    .anyMatch(part ->
                            part.getValue().isObject() && !second.has(part.getKey()) && !third.has(part.getKey()));
        }
    }

    private record Walk(Predicate<Field> counts, List<Field> reverted, List<Conflict> conflicts) {
        JsonNode merge(Place place) {
            if (place.before.equals(place.after) || place.before.equals(place.live)) {
                return place.live;
            }
            int edits = reverted.size() + conflicts.size();
            Optional<JsonNode> merged = place.goesByMember() ? byMember(place) : byItem(place);
            if (merged.isEmpty()) {
                return whole(place);
            } else if (edits == reverted.size() + conflicts.size()) {
                return place.live;
            }
            // A map or a list that came with its first entry goes with its last.
            return merged.get().isEmpty() && place.before.isMissingNode() ? place.before : merged.get();
        }

        private JsonNode whole(Place place) {
            if (place.before.equals(place.after) || place.before.equals(place.live) || !counts.test(place.field)) {
                return place.live;
            } else if (place.after.equals(place.live)) {
                reverted.add(place.field);
            } else {
                conflicts.add(new Conflict(place.field, place.before, place.after, place.live));
            }
            return place.before;
        }

        /** Empty for an object that says nothing but that it is there. */
        private Optional<JsonNode> byMember(Place place) {
            if (place.before.isEmpty() && place.after.isEmpty() && place.live.isEmpty()) {
                return Optional.empty();
            }
            var names = new LinkedHashSet<String>();
            place.live.fieldNames().forEachRemaining(names::add);
            place.before.fieldNames().forEachRemaining(names::add);
            ObjectNode merged = Json.object();
            names.forEach(name -> merge(place.member(name)).asOptional().ifPresent(value -> merged.set(name, value)));
            return Optional.of(merged);
        }

        /** Empty unless the keys tell each item from the others. */
        private Optional<JsonNode> byItem(Place place) {
            List<String> keys = place.shape.keys();
            if (keys.isEmpty() || !place.holdsOnly(JsonNode::isArray)) {
                return Optional.empty();
            }
            var before = KeyedList.of(place.before, keys);
            var after = KeyedList.of(place.after, keys);
            var live = KeyedList.of(place.live, keys);
            if (!before.isWhole()
                    || !after.isWhole()
                    || !live.isWhole()
                    || KeyedList.hasRekeyedTwice(before, after, live)) {
                return Optional.empty();
            }
            var merged = new ArrayList<JsonNode>();
            for (JsonNode key : before.insertedInto(order(place.field, before, after, live))) {
                var item = new Place(
                        place.field.then(new Field.Item(key)),
                        place.shape.item(),
                        before.get(key),
                        after.get(key),
                        live.get(key));
                (item.isInAll() ? merge(item) : whole(item)).asOptional().ifPresent(merged::add);
            }
            return Optional.of(Json.array(merged, item -> item));
        }

        /** The order of init containers, or of variables that refer to each other, is a value too. */
        private List<JsonNode> order(Field field, KeyedList before, KeyedList after, KeyedList live) {
            Predicate<JsonNode> isInAll = key -> before.has(key) && after.has(key) && live.has(key);
            Iterator<JsonNode> merged = whole(new Place(
                            field, Shape.UNKNOWN, before.keys(isInAll), after.keys(isInAll), live.keys(isInAll)))
                    .iterator();
            return live.keys(_ -> true)
                    .valueStream()
                    .map(key -> isInAll.test(key) ? merged.next() : key)
                    .toList();
        }
    }
}
