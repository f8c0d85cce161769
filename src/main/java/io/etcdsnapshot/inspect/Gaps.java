package io.etcdsnapshot.inspect;

import static java.util.Comparator.comparing;

import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.kube.object.Reading;
import io.etcdsnapshot.kube.object.StoredObject;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Gathers all that a command could not read, so that none of it passes in silence. */
public final class Gaps {
    /** Objects that have the same unknown fields. */
    public record Omission(Key first, long count, String fields) {}

    private final Set<Reading.Unreadable> unreadable = new LinkedHashSet<>();
    private final Map<String, Omission> omissions = new LinkedHashMap<>();

    /** Notes what the reading lacks, and returns the object if there is one. */
    public Optional<StoredObject> note(Reading reading) {
        return switch (reading) {
            case Reading.Unreadable value -> {
                unreadable.add(value);
                yield Optional.empty();
            }
            case StoredObject object -> {
                object.omission()
                        .ifPresent(fields -> omissions.merge(
                                fields,
                                new Omission(object.key(), 1, fields),
                                (old, _) -> new Omission(old.first(), old.count() + 1, fields)));
                yield Optional.of(object);
            }
        };
    }

    public List<Reading.Unreadable> unreadable() {
        return unreadable.stream().sorted(comparing(Reading.Unreadable::key)).toList();
    }

    public List<Omission> omissions() {
        return List.copyOf(omissions.values());
    }
}
