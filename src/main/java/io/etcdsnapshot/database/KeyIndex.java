package io.etcdsnapshot.database;

import static java.util.Objects.requireNonNull;

import io.etcdsnapshot.database.bolt.Source;
import io.etcdsnapshot.database.bolt.Window;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * A database's live keys in order, for a server that is asked for one range after another. Unlike a {@link KeySpace} it holds
 * the keys themselves, and any number of threads may use it. None of them may be interrupted, since that would close the file.
 */
public final class KeyIndex {
    private final Source source;
    private final NavigableMap<Key, Places.Place> places = new TreeMap<>();

    KeyIndex(Source source) {
        this.source = source;
    }

    /** It must be shown the whole history, oldest first, before it is shared. */
    void add(Key key, Change change) {
        if (change.kind() == Change.Kind.PUT) {
            places.put(key, Places.Place.of(change));
        } else {
            places.remove(key);
        }
    }

    public NavigableSet<Key> keys() {
        return Collections.unmodifiableNavigableSet(places.navigableKeySet());
    }

    /** Gives the entries of live keys. It is for one thread, and so are they. */
    public Function<Key, Entry> reader() {
        var file = new Window(source);
        return key -> new Entry(
                key, Entry.reading(() -> requireNonNull(places.get(key)).changeIn(file)));
    }
}
