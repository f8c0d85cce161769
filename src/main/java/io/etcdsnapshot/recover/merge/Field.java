package io.etcdsnapshot.recover.merge;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.stream.Stream;

/** The way to one value in an object, such as {@code spec.containers[name=web].image}. */
public record Field(List<Step> steps) {
    static final Field ROOT = new Field(List.of());

    sealed interface Step {
        JsonNode in(JsonNode parent);
    }

    record Member(String name) implements Step {
        @Override
        public JsonNode in(JsonNode parent) {
            return parent.path(name);
        }

        @Override
        public String toString() {
            return "." + name;
        }
    }

    /** @param key the members that tell it from the others in its list */
    record Item(JsonNode key) implements Step {
        @Override
        public JsonNode in(JsonNode parent) {
            return Json.itemWith(parent, key);
        }

        @Override
        public String toString() {
            return key.propertyStream()
                    .map(part -> part.getKey() + "=" + part.getValue().asText())
                    .collect(joining(",", "[", "]"));
        }
    }

    public static Field of(String... members) {
        return new Field(Stream.of(members).<Step>map(Member::new).toList());
    }

    Field then(Step step) {
        return new Field(Stream.concat(steps.stream(), Stream.of(step)).toList());
    }

    /** Whether one of the two is, or lies in, the other. */
    public boolean overlaps(Field other) {
        int shared = Math.min(steps.size(), other.steps.size());
        return steps.subList(0, shared).equals(other.steps.subList(0, shared));
    }

    /** A missing node if the object lacks it. */
    public JsonNode in(JsonNode object) {
        JsonNode value = object;
        for (Step step : steps) {
            value = step.in(value);
        }
        return value;
    }

    @Override
    public String toString() {
        return steps.stream().map(Step::toString).collect(joining()).replaceFirst("^\\.", "");
    }
}
