package io.etcdsnapshot.testbed;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.KeysFile;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Orphans;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.store.blob.Blobs.Right;
import java.io.ByteArrayInputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A shared store in memory. It is stricter than a real one: it fails the test for what a bucket would let pass, such as
 * a change without the lock, or a question about another store's copy.
 */
public final class MemoryStore implements Store {
    @SuppressWarnings("ArrayRecordComponent") // Items are never compared.
    private record Item(byte[] content, Marks marks) {}

    private static final Marks UNMARKED = new Marks(Origin.UNKNOWN, Map.of());

    private final StoreId id;
    private final Clock clock;
    private final Map<String, Item> items = new ConcurrentSkipListMap<>();
    private final Map<String, Summary> summaries = new ConcurrentHashMap<>();
    private final Set<Right> denied = ConcurrentHashMap.newKeySet();
    private final Set<String> unreadable = ConcurrentHashMap.newKeySet();
    private final AtomicInteger readings = new AtomicInteger();
    private volatile Runnable beforeEachChange = () -> {};
    private volatile Duration readingTime = Duration.ZERO;

    public MemoryStore(StoreId id, Clock clock) {
        this.id = id;
        this.clock = clock;
    }

    public MemoryStore holding(List<String> names) {
        return holding(names, Origin.UNKNOWN);
    }

    public MemoryStore holding(List<String> names, Origin origin) {
        names.forEach(name -> items.put(name, new Item(Samples.contentFor(name), new Marks(origin, Map.of()))));
        return this;
    }

    public void plant(String name, byte[] content) {
        items.put(name, new Item(content, UNMARKED));
    }

    public void plant(String name, byte[] content, Summary summary) {
        plant(name, content);
        summaries.put(name, summary);
    }

    public void plantMetadata(String name, Map<String, String> metadata) {
        items.compute(
                name,
                (_, item) -> new Item(item.content(), new Marks(item.marks().origin(), metadata)));
    }

    public MemoryStore denying(Right... rights) {
        denied.addAll(List.of(rights));
        return this;
    }

    /** Makes each reading of a whole copy take so long. */
    public void readingFor(Duration time) {
        readingTime = time;
    }

    public void failingToRead(String name) {
        unreadable.add(name);
    }

    public void allowingAll() {
        denied.clear();
    }

    public void checkBeforeEachChange(Runnable check) {
        beforeEachChange = check;
    }

    public List<String> names() {
        return List.copyOf(items.keySet());
    }

    public byte[] content(String name) {
        return items.get(name).content();
    }

    public Marks marks(String name) {
        return items.get(name).marks();
    }

    private void require(Right right) {
        if (denied.contains(right)) {
            throw Failure.of(id + " denies " + right);
        }
    }

    private Optional<Item> item(Copy copy, Right right) {
        assertThat(copy.store()).as("the store of the copy that is asked about").isEqualTo(id);
        require(right);
        return Optional.ofNullable(items.get(copy.name().toString()));
    }

    private Copy copy(String name, Item item) {
        return Copy.found(id, SnapshotName.parse(name), prefix() + name, item.content().length, clock.instant());
    }

    @Override
    public StoreId id() {
        return id;
    }

    @Override
    public String scheme() {
        return "memory";
    }

    @Override
    public String prefix() {
        return "memory://" + id + "/";
    }

    @Override
    public int parallelism() {
        return 3;
    }

    @Override
    public List<Copy> list() {
        require(Right.LIST);
        return items.entrySet().stream()
                .filter(entry -> !entry.getKey().contains("/"))
                .map(entry -> copy(entry.getKey(), entry.getValue()))
                .filter(copy -> copy.name().isListed())
                .sorted(Copy.OLDEST_FIRST)
                .toList();
    }

    @Override
    public Optional<Copy> find(SnapshotName name) {
        require(Right.LIST);
        return Optional.ofNullable(items.get(name.toString())).map(item -> copy(name.toString(), item));
    }

    @Override
    public Optional<Origin> origin(Copy copy) {
        return item(copy, Right.GET).map(item -> item.marks().origin());
    }

    @Override
    public Map<String, String> metadata(Copy copy) {
        return item(copy, Right.GET).map(item -> item.marks().metadata()).orElse(Map.of());
    }

    @Override
    public Optional<Summary> summary(Copy copy) {
        return item(copy, Right.GET).map(_ -> summaries.get(copy.name().toString()));
    }

    @Override
    public void describe(Copy copy, Summary summary) {
        item(copy, Right.PUT).ifPresent(_ -> summaries.put(copy.name().toString(), summary));
    }

    /** How often a copy has been read in full. */
    public int readings() {
        return readings.get();
    }

    @Override
    public Optional<KeysFile> keys(Copy copy) {
        return item(copy, Right.GET).flatMap(item -> item.marks().keys());
    }

    @Override
    public <T> T read(Copy copy, Format.Reader<T> reader) {
        Item item = item(copy, Right.GET).orElseThrow(() -> Failure.of(copy.location() + " has gone"));
        if (unreadable.contains(copy.name().toString())) {
            throw Failure.of("the disk gave an error");
        }
        readings.incrementAndGet();
        Interrupted.sleep(readingTime);
        return Programs.unchecked(() -> reader.read(new ByteArrayInputStream(item.content())));
    }

    @Override
    public byte[] readRange(Copy copy, long offset, int length) {
        assertThat(List.of(offset, (long) length)).as("the range").allMatch(number -> number >= 0);
        byte[] content = item(copy, Right.GET).map(Item::content).orElse(new byte[0]);
        return Arrays.copyOfRange(
                content, (int) Math.min(offset, content.length), (int) Math.min(offset + length, content.length));
    }

    @Override
    public Copy put(SnapshotName name, GrowingFile content, Marks marks) {
        require(Right.PUT);
        long size = content.awaitPublished();
        assertThat(size).as("the size, against what was announced").isLessThanOrEqualTo(content.largestSize());
        beforeEachChange.run();
        var item = new Item(
                Programs.unchecked(() -> {
                    try (FileChannel file = content.open()) {
                        return Channels.newInputStream(file).readAllBytes();
                    }
                }),
                marks);
        if (items.containsKey(name.toString())) {
            throw Failure.of(id + " has " + name + " already");
        }
        summaries.put(name.toString(), content.summary().beside(marks));
        items.put(name.toString(), item);
        return copy(name.toString(), item);
    }

    @Override
    public Blobs.Removal remove(Copy copy) {
        item(copy, Right.DELETE).ifPresent(_ -> beforeEachChange.run());
        items.remove(copy.name().toString());
        summaries.remove(copy.name().toString());
        return Blobs.Removal.FREED;
    }

    @Override
    public void sweep(Orphans orphans) {
        beforeEachChange.run();
        summaries.keySet().retainAll(items.keySet());
    }

    @Override
    public Map<Right, Failure> lackingRights(Set<Right> needed) {
        return denied.stream()
                .filter(needed::contains)
                .collect(toMap(right -> right, right -> Failure.of(id + " denies " + right)));
    }
}
