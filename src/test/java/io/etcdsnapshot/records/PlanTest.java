package io.etcdsnapshot.records;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.kube.ServerNames;
import io.etcdsnapshot.store.s3.Bucket;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Properties of the reconcile plan, over worlds in which node n1 sees its directory and one bucket folder. */
class PlanTest {
    private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");
    private static final Bucket BUCKET = new Bucket("h", "", false, "b", "", "", "ours", false);
    private static final List<String> PLACES =
            List.of("file:///ours/", "file:///other/", "s3://b/ours/", "s3://b/other/");

    record World(List<StoredRecord> records, List<SnapshotRecord> files) {
        Observation observation() {
            Set<CopyAddress> present = files.stream().map(CopyAddress::of).collect(toSet());
            Set<CopyAddress> absent = records.stream()
                    .map(CopyAddress::of)
                    .filter(claim -> isVisible(claim) && !present.contains(claim))
                    .collect(toSet());
            return new Observation(
                    "n1", NOW, records, files, absent, Set.of(), Set.of("left"), Optional.of("s3://b/ours/"));
        }

        World after(List<Step> plan) {
            return new World(Step.applied(plan, records, NOW), files);
        }
    }

    private static boolean isVisible(CopyAddress claim) {
        return claim.location().contains("/ours/") && Set.of("n1", "s3").contains(claim.holder());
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
        Arbitrary<List<String>> finalizers = Arbitraries.of(ServerNames.FINALIZER, "example.com/other")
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
                        content.name() + suffix,
                        "uid",
                        content.holder(),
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

        assertThat(next.observation().plan()).isEmpty();
        assertThat(entries.following(next.records(), next.observation().obsoleteKeys(List.of(), entries)))
                .isEqualTo(entries);
        assertThat(entries.data()).containsEntry("theirs", "kept");
    }

    @Property(seed = "2", tries = 500)
    void everyFileEndsUpWithATrueRecord(@ForAll("worlds") World world) {
        List<StoredRecord> after = world.after(world.observation().plan()).records();
        assertThat(world.files())
                .allSatisfy(file -> assertThat(after)
                        .anyMatch(record -> record.name().equals(file.name())
                                && (record.deleted().isPresent()
                                        || (record.content().size() == file.size()
                                                && record.content().error().isEmpty()))));
    }

    @Property(seed = "3", tries = 500)
    void whatIsNotOursIsNeverTouched(@ForAll("worlds") World world) {
        List<StoredRecord> theirs = world.records().stream()
                .filter(record -> record.deleted().isEmpty()
                        && !isVisible(CopyAddress.of(record))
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
}
