package io.etcdsnapshot.database;

import io.etcdsnapshot.database.Places.Place;
import io.etcdsnapshot.database.bolt.Row;
import io.etcdsnapshot.database.bolt.Slice;
import io.etcdsnapshot.database.bolt.Window;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Some or all of a database's keys, as they are at its last revision. It holds neither keys nor values, only where they lie,
 * so its memory does not depend on their size. It is for one thread at a time.
 */
public final class KeySpace {
    /** Up to this many keys are read where they lie. For more, a walk over the whole history is quicker. */
    private static final int FEW = 20_000;

    private final Database database;
    private final Predicate<Key> wanted;
    private final KeyHash hash = KeyHash.random();
    private final Places places = new Places();
    private final Window file;

    private KeySpace(Database database, Predicate<Key> wanted) {
        this.database = database;
        this.wanted = wanted;
        this.file = new Window(database.source());
    }

    /** Of a database whose pages have been checked. */
    public static KeySpace of(Database database, Predicate<Key> wanted) {
        return of(database, List.of(wanted)).getFirst();
    }

    /** Of the keys whose last value passes a test. */
    public static KeySpace ofValues(Database database, Predicate<Entry> test) {
        var space = new KeySpace(database, _ -> true);
        return Entry.reading(() -> {
            database.forEachChange(row -> {
                Change change = Change.read(row);
                var key = new Key(change.key().bytes());
                if (change.kind() == Change.Kind.PUT && test.test(new Entry(key, change))) {
                    space.add(key, change);
                } else if (space.places.size() > 0 && space.has(key)) {
                    space.places.put(
                            space.hash.of(change.key()), new Place(row.value().offset(), 0, true));
                }
            });
            return space;
        });
    }

    /** One for each test, for the price of one walk. */
    public static List<KeySpace> of(Database database, List<Predicate<Key>> tests) {
        return of(database, tests, (_, _) -> {});
    }

    /** The observer is shown each change on the way. */
    static List<KeySpace> of(Database database, List<Predicate<Key>> tests, BiConsumer<Key, Change> observer) {
        List<KeySpace> spaces =
                tests.stream().map(wanted -> new KeySpace(database, wanted)).toList();
        return Entry.reading(() -> {
            database.forEachChange(row -> {
                Change change = Change.read(row);
                var key = new Key(change.key().bytes());
                observer.accept(key, change);
                for (KeySpace space : spaces) {
                    space.add(key, change);
                }
            });
            return spaces;
        });
    }

    private void add(Key key, Change change) throws IOException {
        if (change.kind() != Change.Kind.BUMP && wanted.test(key)) {
            places.put(hash.of(change.key()), Place.of(change));
        }
    }

    public Optional<Entry> find(Key key) {
        return lastChange(key)
                .filter(change -> change.kind() == Change.Kind.PUT)
                .map(change -> new Entry(key, change));
    }

    /** Whether the key is live. It reads nothing. */
    public boolean has(Key key) {
        return placeOf(key).filter(place -> !place.deletion()).isPresent();
    }

    /** The revision that last wrote or deleted the key. Empty if the history knows of none. */
    public Optional<Long> lastRevisionOf(Key key) {
        return lastChange(key).map(Change::revision);
    }

    /** Visits the live keys, in no useful order. */
    public void forEach(Consumer<Entry> visitor) {
        var _ = Entry.reading(() -> {
            if (places.size() <= FEW) {
                for (Place place : places.live()) {
                    Change change = place.changeIn(file);
                    visitor.accept(new Entry(new Key(change.key().bytes()), change));
                }
            } else {
                database.forEachChange(row -> {
                    Change change = Change.read(row);
                    if (isLive(change, row)) {
                        visitor.accept(new Entry(new Key(change.key().bytes()), change));
                    }
                });
            }
            return true;
        });
    }

    /** The live keys that pass a test, in order. */
    public List<Entry> sorted(Predicate<Key> test) {
        return sorted(test, Comparator.comparing(Entry::key));
    }

    private List<Entry> sorted(Predicate<Key> test, Comparator<Entry> order) {
        var entries = new ArrayList<Entry>();
        forEach(entry -> {
            if (test.test(entry.key())) {
                entries.add(entry);
            }
        });
        entries.sort(order);
        return entries;
    }

    /** The live keys, in the order in which they were last written. */
    public List<Entry> oldestFirst() {
        return sorted(_ -> true, Comparator.comparingLong(Entry::revision).thenComparing(Entry::key));
    }

    boolean isLive(Change change, Row row) throws IOException {
        return change.kind() == Change.Kind.PUT
                && places.find(hash.of(change.key()))
                        .filter(place -> place.offset() == row.value().offset())
                        .isPresent();
    }

    private Optional<Change> lastChange(Key key) {
        return placeOf(key).map(place -> Entry.reading(() -> place.changeIn(file)));
    }

    private Optional<Place> placeOf(Key key) {
        return places.find(Entry.reading(() -> hash.of(Slice.of(key.bytes()))));
    }
}
