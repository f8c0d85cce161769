package io.etcdsnapshot.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.store.s3.Bucket;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.Programs;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/**
 * Properties of the reconcile plan, over worlds in which node n1 sees its directory and one bucket folder. The plan is
 * judged by a model of the API server and of a server's naming, which shares no code with the planner.
 */
class PlanTest {
    private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");
    private static final Bucket BUCKET = new Bucket("h", "", false, "b", "", "", "ours", false);
    private static final List<String> PLACES =
            List.of("file:///ours/", "file:///other/", "s3://b/ours/", "s3://b/other/");

    record World(List<StoredRecord> records, List<SnapshotRecord> files) {
        Observation observation() {
            Set<CopyAddress> absent = records.stream()
                    .filter(record -> isVisible(record)
                            && files.stream()
                                    .noneMatch(file -> file.location()
                                            .equals(record.content().location())))
                    .map(record ->
                            new CopyAddress(record.holder(), record.content().location()))
                    .collect(toSet());
            return new Observation(
                    "n1", NOW, records, files, absent, Set.of(), Set.of("left"), Optional.of("s3://b/ours/"));
        }

        World after(List<Step> plan) {
            var objects = new TreeMap<String, StoredRecord>();
            records.forEach(record -> objects.put(record.name(), record));
            plan.forEach(step -> take(step, objects));
            return new World(List.copyOf(objects.values()), files);
        }
    }

    /** As the API server would, with no controller at work. A step that it would refuse fails the test. */
    private static void take(Step step, Map<String, StoredRecord> objects) {
        switch (step) {
            case Step.Create(var wanted) ->
                assertThat(objects.put(
                                nameOf(wanted),
                                new StoredRecord(
                                        nameOf(wanted),
                                        "new",
                                        labelOf(wanted),
                                        wanted,
                                        NOW,
                                        Optional.empty(),
                                        List.of())))
                        .as("the object whose name is taken")
                        .isNull();
            case Step.Correct(var record, var wanted) -> {
                assertThat(objects).containsEntry(record.name(), record);
                // A merge patch leaves the fields that it does not mention.
                Map<String, String> metadata =
                        wanted.metadata().isEmpty() ? record.content().metadata() : wanted.metadata();
                var content = new SnapshotRecord(
                        wanted.file(),
                        wanted.node(),
                        wanted.location(),
                        wanted.bucket(),
                        wanted.size(),
                        wanted.created(),
                        metadata,
                        wanted.tokenHash(),
                        wanted.error());
                objects.put(
                        record.name(),
                        new StoredRecord(
                                record.name(),
                                record.uid(),
                                labelOf(wanted),
                                content,
                                record.since(),
                                record.deleted(),
                                record.finalizers()));
            }
            case Step.Remove(var record, var reason) -> delete(record, reason == Step.Reason.NODE_LEFT, objects);
            case Step.Release(var record) -> {
                assertThat(record.deleted())
                        .as("the deletion that lets a finalizer go")
                        .isPresent();
                delete(record, true, objects);
            }
        }
    }

    private static void delete(StoredRecord record, boolean release, Map<String, StoredRecord> objects) {
        assertThat(objects.remove(record.name())).isEqualTo(record);
        List<String> left = record.finalizers().stream()
                .filter(name -> !release || !name.equals(ApiServer.FINALIZER))
                .toList();
        if (!left.isEmpty()) {
            objects.put(
                    record.name(),
                    new StoredRecord(
                            record.name(),
                            record.uid(),
                            record.holder(),
                            record.content(),
                            record.since(),
                            Optional.of(record.deleted().orElse(NOW)),
                            left));
        }
    }

    private static String labelOf(SnapshotRecord content) {
        return content.location().startsWith("s3:") ? "s3" : content.node();
    }

    private static String nameOf(SnapshotRecord content) {
        byte[] digest = Programs.unchecked(() -> MessageDigest.getInstance("SHA-256"))
                .digest((content.node() + content.location()).getBytes(UTF_8));
        return (content.location().startsWith("s3:") ? "s3-" : "local-") + content.file() + "-"
                + HexFormat.of().formatHex(digest, 0, 3);
    }

    private static boolean isVisible(StoredRecord record) {
        return record.content().location().contains("/ours/")
                && Set.of("n1", "s3").contains(record.holder());
    }

    private static Arbitrary<SnapshotRecord> contents(
            List<String> places, List<String> nodes, Arbitrary<Boolean> failed) {
        return Combinators.combine(
                        Arbitraries.of(places),
                        Arbitraries.of(nodes),
                        Arbitraries.of(1, 30),
                        Arbitraries.of(1L, 2L),
                        Arbitraries.of("", "a", "b"),
                        failed)
                .as((place, node, hours, size, metadata, error) -> {
                    Instant time = NOW.minus(Duration.ofHours(hours));
                    String file = "a-x-" + time.getEpochSecond();
                    return new SnapshotRecord(
                            file,
                            node,
                            place + file,
                            Optional.of(BUCKET).filter(_ -> place.startsWith("s3")),
                            size,
                            time,
                            metadata.isEmpty() ? Map.of() : Map.of("k", metadata),
                            "",
                            Optional.of("no").filter(_ -> error));
                });
    }

    @Provide
    Arbitrary<World> worlds() {
        Arbitrary<Instant> times = Arbitraries.of(NOW.minusSeconds(10), NOW.minusSeconds(600));
        Arbitrary<List<String>> finalizers = Arbitraries.of(ApiServer.FINALIZER, "example.com/other")
                .list()
                .uniqueElements()
                .ofMaxSize(2);
        Arbitrary<StoredRecord> records = Combinators.combine(
                        contents(PLACES, List.of("n1", "n2", "left"), Arbitraries.of(false, false, true)),
                        Arbitraries.of("", "", "-misnamed"),
                        times,
                        times.optional(0.3),
                        finalizers)
                .as((content, suffix, since, deleted, held) -> new StoredRecord(
                        nameOf(content) + suffix,
                        "uid",
                        labelOf(content),
                        content,
                        since,
                        deleted.filter(_ -> !held.isEmpty()),
                        held));
        Arbitrary<SnapshotRecord> files =
                contents(List.of(PLACES.get(0), PLACES.get(2)), List.of("n1"), Arbitraries.just(false));
        return Combinators.combine(
                        records.list().uniqueElements(StoredRecord::name).ofMaxSize(14),
                        files.list().uniqueElements(SnapshotRecord::location).ofMaxSize(4))
                .as(World::new);
    }

    @Property(seed = "1", tries = 500)
    void oneRunConverges(@ForAll("worlds") World world) {
        List<Step> plan = world.observation().plan();
        World next = world.after(plan);
        var before = new ConfigMapEntries(Map.of("theirs", "kept")).following(world.records(), Set.of());
        ConfigMapEntries entries =
                before.following(next.records(), world.observation().obsoleteKeys(plan, before));

        // No controller is at work here, so a departed node's record that was just deleted is still held.
        List<Step> second = next.observation().plan();
        assertThat(second)
                .allMatch(step -> step instanceof Step.Release(var record)
                        && record.deleted().equals(Optional.of(NOW))
                        && record.content().node().equals("left"));
        assertThat(next.after(second).observation().plan()).isEmpty();
        assertThat(entries.following(next.records(), next.observation().obsoleteKeys(List.of(), entries)))
                .isEqualTo(entries);
        assertThat(entries.data()).containsEntry("theirs", "kept");
    }

    @Property(seed = "2", tries = 500)
    void everyFileEndsUpWithATrueRecord(@ForAll("worlds") World world) {
        List<StoredRecord> after = world.after(world.observation().plan()).records();
        assertThat(world.files())
                .allSatisfy(file -> assertThat(after)
                        .anyMatch(record -> record.name().equals(nameOf(file))
                                && (record.deleted().isPresent()
                                        || (record.content().size() == file.size()
                                                && record.content().error().isEmpty()))));
    }

    @Property(seed = "3", tries = 500)
    void whatIsNotOursIsNeverTouched(@ForAll("worlds") World world) {
        List<StoredRecord> theirs = world.records().stream()
                .filter(record -> record.deleted().isEmpty()
                        && !isVisible(record)
                        && !record.holder().equals("left"))
                .filter(record -> !(record.holder().equals("n1")
                        && record.content().error().isPresent()))
                .toList();
        List<StoredRecord> heldByOthers = world.records().stream()
                .filter(record ->
                        record.deleted().isPresent() && record.finalizers().contains("example.com/other"))
                .toList();

        List<StoredRecord> after = world.after(world.observation().plan()).records();
        assertThat(after).containsAll(theirs);
        assertThat(after)
                .map(StoredRecord::name)
                .containsAll(heldByOthers.stream().map(StoredRecord::name).toList());
    }

    @Property(seed = "4", tries = 500)
    void noRecordOfOursOutlivesItsFileOrItsNode(@ForAll("worlds") World world) {
        Set<String> locations =
                world.files().stream().map(SnapshotRecord::location).collect(toSet());

        List<StoredRecord> standing = world.after(world.observation().plan()).records().stream()
                .filter(record -> record.deleted().isEmpty())
                .toList();

        assertThat(standing).noneMatch(record -> record.holder().equals("left"));
        assertThat(standing).filteredOn(PlanTest::isVisible).allSatisfy(record -> {
            boolean failure = record.content().error().isPresent();
            boolean recentFailure = failure && record.content().created().isAfter(NOW.minus(Duration.ofDays(1)));
            boolean youngObject =
                    !failure && record.holder().equals("s3") && record.since().isAfter(NOW.minusSeconds(60));
            assertThat(recentFailure
                            || youngObject
                            || (!failure && locations.contains(record.content().location())))
                    .isTrue();
        });
    }
}
