package io.etcdsnapshot.recover.merge;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.text.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * A list such as a Pod's containers, whose items are known by some of their members.
 *
 * @param isWhole false if two items share a key, which the API server allows in some lists
 */
record KeyedList(SequencedMap<JsonNode, JsonNode> items, boolean isWhole) {
    static KeyedList of(JsonNode list, List<String> keys) {
        var items = new LinkedHashMap<JsonNode, JsonNode>();
        for (JsonNode item : list) {
            ObjectNode key = Json.object();
            keys.stream().filter(item::has).forEach(name -> key.set(name, item.get(name)));
            items.put(key, item);
        }
        return new KeyedList(items, items.size() == list.size() && !items.containsKey(Json.object()));
    }

    /** Whether one item has another key in each list, as a mount has that was moved twice. By their keys, it would come back twice. */
    static boolean hasRekeyedTwice(KeyedList before, KeyedList after, KeyedList live) {
        Set<JsonNode> moved = before.contentsBeyond(after, live);
        moved.retainAll(after.contentsBeyond(before, live));
        moved.retainAll(live.contentsBeyond(before, after));
        return !moved.isEmpty();
    }

    /** Of the items that the others lack, all but their keys. */
    private Set<JsonNode> contentsBeyond(KeyedList second, KeyedList third) {
        return items.keySet().stream()
                .filter(key -> !second.has(key) && !third.has(key))
                .<JsonNode>map(key -> get(key).<ObjectNode>deepCopy()
                        .without(key.propertyStream().map(Map.Entry::getKey).toList()))
                .collect(Collectors.toCollection(HashSet::new));
    }

    boolean has(JsonNode key) {
        return items.containsKey(key);
    }

    JsonNode get(JsonNode key) {
        return items.getOrDefault(key, MissingNode.getInstance());
    }

    JsonNode keys(Predicate<JsonNode> which) {
        return Json.array(items.keySet().stream().filter(which).toList(), key -> key);
    }

    /** Adds the keys that another list lacks, each behind the one that it follows here. */
    List<JsonNode> insertedInto(List<JsonNode> others) {
        Set<JsonNode> present = Set.copyOf(others);
        var followers = new HashMap<JsonNode, List<JsonNode>>();
        var merged = new ArrayList<JsonNode>();
        List<JsonNode> run = merged;
        for (JsonNode key : items.keySet()) {
            if (present.contains(key)) {
                run = followers.computeIfAbsent(key, _ -> new ArrayList<>());
            } else {
                run.add(key);
            }
        }
        for (JsonNode key : others) {
            merged.add(key);
            merged.addAll(followers.getOrDefault(key, List.of()));
        }
        return merged;
    }
}
