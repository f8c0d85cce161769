package io.etcdsnapshot.serve;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.kube.object.Kinds;
import io.etcdsnapshot.kube.object.LabelSelector;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.kube.object.Reading;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.kube.table.Columns;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Reads the objects that one request selects, and warns its client of all that they lack. */
final class RequestedObjects {
    private final ServedCluster cluster;
    private final Resource resource;
    private final Form form;
    private final Call call;
    private final Allowance allowance;
    private final LabelSelector labels;
    private final FieldSelector fields;
    private final Function<ObjectKey, Reading> reader;

    RequestedObjects(ServedCluster cluster, Resource resource, Form form, Call call, Allowance allowance) {
        this.form = form;
        this.cluster = cluster;
        this.resource = resource;
        this.call = call;
        this.allowance = allowance;
        this.labels = labelsIn(call.parameter("labelSelector"));
        this.fields = FieldSelector.parse(call.parameter("fieldSelector"), resource);
        this.reader = cluster.reader(form instanceof Form.Rows rows && !rows.hasWholeObjects())
                .andThen(this::withDefaults);
    }

    private static LabelSelector labelsIn(String text) {
        try {
            return text.isBlank() ? LabelSelector.ANY : LabelSelector.parse(text);
        } catch (Failure e) {
            throw Refusal.badRequest("\"" + text + "\" is not a label selector");
        }
    }

    Resource resource() {
        return resource;
    }

    String revision() {
        return Long.toString(cluster.revision());
    }

    /** Those whose objects may be selected. */
    Stream<ObjectKey> keys(String namespace, String after) {
        return cluster.keys(resource.kind(), namespace, after).filter(fields::mayMatch);
    }

    JsonNode one(ObjectKey key) {
        if (!cluster.has(key)) {
            throw Refusal.notFound(resource.kind().resource() + " \"" + key.name() + "\" not found");
        }
        return allowance.inTurn(() -> switch (reader.apply(key)) {
            // A client that knows a built-in kind would read it as the version that it asked for, and find it empty.
            case StoredObject object
            when !resource.fits(object) && resource.kind().isBuiltIn() && form instanceof Form.Whole ->
                throw Refusal.badRequest(
                        storedOtherwise(object) + "; ask for " + resource.kind().plural() + "."
                                + Kinds.versionOf(object.apiVersion()) + "." + resource.group());
            case StoredObject object -> form.alone(itemOf(object));
            case Reading.Unreadable value -> {
                warnOf(value);
                throw Refusal.failed(value.failure().sentence());
            }
        });
    }

    /** Empty if it is not selected. One that cannot be read may be. */
    Optional<JsonNode> item(ObjectKey key) {
        return switch (reader.apply(key)) {
            case StoredObject object when isSelected(object) -> Optional.of(itemOf(object));
            case StoredObject _ -> Optional.empty();
            case Reading.Unreadable value -> {
                warnOf(value);
                yield form.placeholder(key);
            }
        };
    }

    long rank(ObjectKey key, Columns columns) {
        return allowance.inTurn(
                () -> reader.apply(key) instanceof StoredObject object ? columns.rank(object.tree()) : 0L);
    }

    private void warnOf(Reading.Unreadable value) {
        cluster.noteLack(value);
        call.warn(value.failure().problem());
    }

    private boolean isSelected(StoredObject object) {
        if (!labels.matches(object.labels())) {
            return false;
        } else if (fields.looksInside() && !resource.fits(object)) {
            call.warn(storedOtherwise(object) + ", so the field selector may judge it wrongly");
        }
        return fields.matches(object.tree());
    }

    private JsonNode itemOf(StoredObject object) {
        object.omission().ifPresent(lacking -> {
            cluster.noteLack(object);
            call.warn(resource.kind().resource() + " have " + lacking + "; that is left out");
        });
        if (resource.fits(object)) {
            return form.item(object.tree(), resource::convert);
        }
        call.warn(storedOtherwise(object) + ", so it is shown in that version");
        return form.item(object.tree(), UnaryOperator.identity());
    }

    private static String storedOtherwise(StoredObject object) {
        return object.key() + " is stored as " + object.apiVersion() + ", which only an API server can convert";
    }

    /** The tree was decoded for this request alone, so it may be changed. */
    private Reading withDefaults(Reading reading) {
        if (reading instanceof StoredObject object) {
            resource.kind()
                    .definedVersion(Kinds.versionOf(object.storedVersion()))
                    .ifPresent(version -> version.defaults().fillIn(object.tree()));
        }
        return reading;
    }
}
