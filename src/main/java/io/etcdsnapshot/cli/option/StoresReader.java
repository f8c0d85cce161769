package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.config.NamedStore;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.distribution.ServerConfig;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.s3.Bucket;
import io.etcdsnapshot.text.Yaml;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the config's {@code stores}. It never fails: a mistake makes its own store unusable, and no other. */
final class StoresReader {
    private static final int MOST = 100;
    private static final int DEEPEST_MERGE = 5;
    private static final Set<String> RESERVED = Set.of("local", "s3", "file", "any");

    /** Every mention of one store, in any file. */
    private record Entry(String where, List<Yaml> mappings, List<Failure> mistakes) {}

    private final Node node;
    private final Host host;
    private final Reporter reporter;
    private final SequencedMap<StoreId, Entry> entries = new LinkedHashMap<>();
    private final Map<StoreId, Bucket> buckets = new LinkedHashMap<>();
    private final Map<Path, StoreId> directories = new HashMap<>();

    StoresReader(Node node, Optional<Settings.S3> s3, Host host, Reporter reporter) {
        this.node = node;
        this.host = host;
        this.reporter = reporter;
        s3.ifPresent(on -> buckets.put(StoreId.S3, on.settings().bucket()));
    }

    List<NamedStore> read(ServerConfig config) {
        config.stores().forEach(this::collect);
        return entries.entrySet().stream()
                .map(each -> switch (Attempt.of(() -> store(each.getKey(), each.getValue()))) {
                    case Attempt.Succeeded<NamedStore>(var store) -> store;
                    case Attempt.Failed<NamedStore>(var mistake) -> NamedStore.unusable(each.getKey(), mistake);
                })
                .toList();
    }

    private void collect(Yaml stores) {
        if (!stores.isMapping() && (stores.isCollection() || !stores.text().isEmpty())) {
            nameless(stores.where(), "stores takes a name for each store, with that store's keys indented below it");
        }
        var seen = new HashSet<String>();
        Optional<Entry> above = Optional.empty();
        for (Map.Entry<String, Yaml> each : stores.entries()) {
            String name = each.getKey();
            String where = stores.whereIs(name);
            if (entries.size() >= MOST && !entries.containsKey(new StoreId(name))) {
                nameless(where, "this is past the limit of " + MOST + " stores");
                return;
            } else if (above.isPresent()
                    && !each.getValue().isMapping()
                    && new StoreKeys(ServerConfig.empty(), host).knows(name)) {
                // It may be that store's encrypt-to.
                above.get()
                        .mistakes()
                        .add(Failure.of(where + ": " + name + " is not indented as far as the store's other keys"));
            } else if (RESERVED.contains(name.toLowerCase(Locale.ROOT))) {
                nameless(where, "the name " + name + " is taken, so give the store another");
            } else if (!name.matches("[A-Za-z0-9][\\w.-]{0,62}")) {
                nameless(where, "a store's name is up to 63 letters, digits, dots, dashes and underscores");
            } else {
                Entry entry = entries.computeIfAbsent(
                        new StoreId(name), _ -> new Entry(where, new ArrayList<>(), new ArrayList<>()));
                if (!seen.add(name)) {
                    entry.mistakes().add(Failure.of(where + ": an earlier store in this file has the same name"));
                } else if (!each.getValue().isMapping()) {
                    entry.mistakes()
                            .add(Failure.of(where + ": a store takes `key: value` lines, indented below its name"));
                }
                if (each.getValue().entries().stream()
                                .filter(key -> key.getKey().equals("encrypt-to"))
                                .count()
                        > 1) {
                    entry.mistakes()
                            .add(Failure.of(
                                    each.getValue().whereIs("encrypt-to") + ": encrypt-to is given twice",
                                    "list all the keys in one, as [KEY, KEY]"));
                }
                entry.mappings().add(each.getValue());
                above = Optional.of(entry);
            }
        }
    }

    private void nameless(String where, String problem) {
        entries.put(
                new StoreId("unnamed-" + (entries.size() + 1)),
                new Entry(where, List.of(), List.of(Failure.of(where + ": " + problem))));
    }

    private NamedStore store(StoreId id, Entry entry) {
        List<Yaml> mappings = entry.mappings().stream()
                .flatMap(mapping -> withMerged(mapping, DEEPEST_MERGE))
                .toList();
        var keys = new StoreKeys(ServerConfig.of(mappings), host);
        // A store that has a mistake still holds its place against the later ones.
        Optional<Failure> taken = Attempt.failureOf(() -> {
            keys.dir().ifPresent(dir -> claim(id, host.absolute(dir.value()), dir.origin()));
            keys.bucket().ifPresent(bucket -> claim(id, bucket.getKey(), bucket.getValue()));
        });
        if (!entry.mistakes().isEmpty()) {
            throw entry.mistakes().getFirst();
        }
        NamedStore store = keys.read(id, entry.where(), reporter);
        if (taken.isPresent()) {
            throw taken.get();
        }
        return store;
    }

    /** YAML's {@code <<} brings in other mappings, below this one's own keys and with the first of them on top. */
    private static Stream<Yaml> withMerged(Yaml mapping, int depth) {
        Stream<Yaml> merged = depth == 0
                ? Stream.empty()
                : mapping.get("<<").items().reversed().stream()
                        .filter(Yaml::isMapping)
                        .flatMap(other -> withMerged(other, depth - 1));
        return Stream.concat(merged, Stream.of(mapping));
    }

    /** Two stores in one place would prune each other's copies, and one could put plaintext among the other's. */
    private void claim(StoreId id, Bucket bucket, String where) {
        buckets.forEach((other, taken) -> {
            if (taken.isSamePlaceAs(bucket)) {
                throw Failure.of(
                        where + ": " + bucket.locationPrefix() + " is the location of the store " + other,
                        "give each store its own s3-folder");
            }
        });
        buckets.put(id, bucket);
    }

    /** It goes by the spelling alone, since a share that has gone away would answer no question. */
    private void claim(StoreId id, Path directory, String where) {
        Attempt.failureOf(() -> node.requireApart(directory, directory::startsWith))
                .ifPresent(mistake -> {
                    throw mistake.within(where);
                });
        StoreId other = directories.putIfAbsent(directory, id);
        if (other != null) {
            throw Failure.of(
                    where + ": " + directory + " is the location of the store " + other, "give each store its own dir");
        }
    }
}
