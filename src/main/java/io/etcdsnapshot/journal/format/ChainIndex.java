package io.etcdsnapshot.journal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.SummaryJson;
import io.etcdsnapshot.text.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Tells of one journal's chains in a store, so that a reader need not ask about each. It is only a short cut: the store's listings
 * say which files there are, and all that is in it can be had without it.
 */
public record ChainIndex(Map<ChainId, Entry> entries) {
    public static final ChainIndex EMPTY = new ChainIndex(Map.of());

    private static final int VERSION = 2;

    /** Some ten thousand chains. */
    private static final int LARGEST = 16 << 20;

    /**
     * What it says of one chain.
     *
     * @param bases the summaries of those that are good, and will stay so
     * @param rolls the ids of its large rolls, if it is finished and those hold all of it. Else there are none.
     */
    public record Entry(ChainNote note, Map<SnapshotName, Summary> bases, Set<String> rolls) {
        public static Entry of(Chain chain, Set<String> rolls) {
            var bases = new TreeMap<SnapshotName, Summary>();
            chain.bases().stream()
                    .filter(Chain.Base::isGood)
                    .forEach(base -> base.stored()
                            .summary()
                            .filter(Summary::compared)
                            .ifPresent(summary -> bases.put(base.copy().name(), summary)));
            return new Entry(chain.note().orElseThrow(), bases, rolls);
        }

        /** Whether it has something that is worth an index of its own. */
        private boolean addsTo(Optional<Entry> known) {
            return !known.map(entry -> entry.bases.keySet()).orElse(Set.of()).containsAll(bases.keySet())
                    || !known.map(Entry::rolls).orElse(Set.of()).equals(rolls);
        }
    }

    /**
     * An index's file, which lies beside the note of the newest chain that it tells of.
     *
     * @param serial counts a journal's indexes in one store
     * @param sum how the SHA-256 of its bytes starts
     */
    public record File(ChainId chain, long serial, String sum) {
        private static final Pattern ENDING = Pattern.compile("(\\d{1,18})-(\\p{XDigit}{16})\\.index");

        static Stream<File> among(ChainId chain, Set<String> sidecars) {
            return chain.endingsOf(sidecars, ENDING)
                    .map(parts -> new File(chain, Long.parseLong(parts.group(1)), parts.group(2)));
        }

        public String path() {
            return chain.sidecar(serial + "-" + sum + ".index");
        }
    }

    /** As an entry names them. */
    public static Set<String> idsOf(List<SealedFile> rolls) {
        return rolls.stream().map(roll -> roll.name().id().toString()).collect(toSet());
    }

    public Optional<Entry> of(ChainId chain) {
        return Optional.ofNullable(entries.get(chain));
    }

    public boolean addsTo(ChainIndex known) {
        return entries.entrySet().stream().anyMatch(each -> each.getValue().addsTo(known.of(each.getKey())));
    }

    /** As a rule it reads one file for each journal, since that tells of the chains of all its earlier ones. */
    static ChainIndex read(JournalFolder folder, List<File> files) {
        var entries = new HashMap<ChainId, Entry>();
        for (File file :
                files.stream().sorted(comparingLong(File::serial).reversed()).toList()) {
            if (!entries.containsKey(file.chain())) {
                folder.read(file.path(), LARGEST)
                        .filter(bytes -> SealedFile.sumOf(bytes).equals(file.sum()))
                        .map(Json::parse)
                        .filter(json -> json.path("version").asLong() == VERSION)
                        .ifPresent(json -> json.path("chains").forEach(chain -> add(chain, entries)));
            }
        }
        return new ChainIndex(entries);
    }

    private static void add(JsonNode json, Map<ChainId, Entry> entries) {
        var bases = new TreeMap<SnapshotName, Summary>();
        json.path("bases")
                .forEachEntry((name, summary) -> bases.put(SnapshotName.parse(name), SummaryJson.read(summary)));
        Set<String> rolls =
                json.path("rolls").valueStream().map(JsonNode::asText).collect(toSet());
        ChainId.parse(json.path("id").asText())
                .ifPresent(id -> ChainNote.read(json.path("note"))
                        .ifPresent(note -> entries.putIfAbsent(id, new Entry(note, bases, rolls))));
    }

    /** It must tell of some chain. */
    public void write(JournalFolder folder, long serial) {
        List<ChainId> oldestFirst = entries.keySet().stream()
                .sorted(comparingLong(id -> of(id).orElseThrow().note().number()))
                .toList();
        JsonNode json = Json.object().put("version", VERSION).set("chains", Json.array(oldestFirst, this::json));
        byte[] bytes = (Json.compact(json) + "\n").getBytes(UTF_8);
        folder.put(new File(oldestFirst.getLast(), serial, SealedFile.sumOf(bytes)).path(), bytes);
    }

    private JsonNode json(ChainId chain) {
        Entry entry = of(chain).orElseThrow();
        ObjectNode json = Json.object()
                .put("id", chain.toString())
                .set("note", entry.note().json());
        ObjectNode bases = json.putObject("bases");
        entry.bases().forEach((name, summary) -> bases.set(name.toString(), SummaryJson.of(summary)));
        return json.set("rolls", Json.array(entry.rolls().stream().sorted().toList()));
    }
}
