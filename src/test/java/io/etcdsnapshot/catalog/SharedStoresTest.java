package io.etcdsnapshot.catalog;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.backup.save.Save;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.check.Freshness;
import io.etcdsnapshot.kube.ClusterFacts;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.testbed.MemoryStore;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestClock;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Workbench;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/**
 * Several clusters share two stores through generated histories. The oracle is a ledger of whose each snapshot was and how its
 * etcd stood, and asks the program nothing.
 */
class SharedStoresTest {
    private static final int KEEP = 2;
    private static final List<String> SERIES = List.of("timer", "by-hand");

    private record Truth(String cluster, boolean good) {}

    @Property(seed = "24", tries = 40, shrinking = ShrinkingMode.OFF)
    void noGoodCopyIsLostAndNothingRestsOnABadOrAForeignOne(@ForAll long seed) {
        var world = new World(new Random(seed));
        try {
            IntStream.range(0, 30).forEach(_ -> world.step());
        } catch (AssertionError e) {
            throw new AssertionError("after\n" + String.join("\n", world.story) + "\n" + e.getMessage(), e);
        }
    }

    private static final class World {
        private final Random random;
        private final TestClock clock = new TestClock(Workbench.NOW);
        private final MemoryStore s3 = new MemoryStore(StoreId.S3, clock);
        private final MemoryStore vault = new MemoryStore(new StoreId("vault"), clock);
        private final List<Server> servers = new ArrayList<>();
        private final Map<String, Truth> ledger = new HashMap<>();
        private final List<String> story = new ArrayList<>();
        private boolean outage;

        private final class Server {
            final SimulatedCluster cluster;
            final Path directory = Programs.newDirectory();
            String name;

            Server(SimulatedCluster cluster, String name) {
                this.cluster = cluster;
                this.name = name;
            }

            /** The API server, and etcd outside a save, answer only now and then. */
            Workbench bench() {
                var bench = new Workbench(name, directory, clock, s3, vault);
                bench.facts = cluster.isKubernetes() && random.nextBoolean()
                        ? Workbench.servedBy(cluster.name())
                        : ClusterFacts.NONE;
                bench.etcd = random.nextBoolean() ? cluster.identity() : EtcdIdentity.UNKNOWN;
                story.add("  (" + name + ": API " + bench.facts.id() + ", etcd " + bench.etcd.id() + ")");
                return bench;
            }

            List<String> files() {
                return TestNode.namesButSummariesIn(directory.resolve("snapshots"));
            }
        }

        World(Random random) {
            this.random = random;
            for (String place : List.of("a", "b", "c")) {
                var kind = any(List.of(SimulatedCluster.Kind.values()));
                int size = kind == SimulatedCluster.Kind.PLAIN_ON_LOCALHOST ? 1 : 1 + random.nextInt(2);
                var cluster = new SimulatedCluster(place, kind, size, any(List.of(5, 120)));
                story.add(place + " is " + kind);
                IntStream.range(0, size).forEach(i -> servers.add(new Server(cluster, place + i)));
            }
            // The very first save of a small plain etcd beside a Kubernetes cluster is taken for that one's wipe.
            servers.stream()
                    .sorted(comparing(server -> server.cluster.isKubernetes()))
                    .forEach(this::save);
        }

        private <T> T any(List<T> choices) {
            return choices.get(random.nextInt(choices.size()));
        }

        void step() {
            Server server = any(servers);
            SimulatedCluster cluster = server.cluster;
            switch (random.nextInt(12)) {
                case 0, 1, 2 -> save(server);
                case 3, 4 -> plant(server, random.nextInt(3) == 0);
                case 5 ->
                    changing(
                            server,
                            "prunes",
                            bench -> bench.prune(Workbench.under(policy(any(SERIES)), bench.stores.all()))
                                    .run(false));
                case 6 ->
                    changing(
                            server,
                            "uploads",
                            bench -> bench.upload(Workbench.under(policy("timer"), bench.stores.remote()))
                                    .run(List.of(), false));
                case 7 -> {
                    story.add(cluster.name() + " is wiped");
                    cluster.wiped = true;
                }
                case 8 -> {
                    story.add(cluster.name() + " is restored");
                    cluster.restore();
                    serversOf(cluster).forEach(this::save);
                }
                case 9 -> {
                    if (cluster.isKubernetes()) {
                        story.add(cluster.name() + " is reinstalled");
                        cluster.reinstall();
                        serversOf(cluster).forEach(each -> plant(each, false, each.directory));
                    }
                }
                case 10 -> {
                    if (!cluster.wiped) {
                        story.add(server.name + " is renamed");
                        server.name += "x";
                        save(server);
                    }
                }
                default -> {
                    outage = !outage;
                    story.add(outage ? "a store goes down" : "the store is back");
                    List.of(s3, vault).forEach(MemoryStore::allowingAll);
                    if (outage) {
                        any(List.of(s3, vault)).denying(Blobs.Right.values());
                    }
                }
            }
            checkWhatIsReliedOn(any(servers));
        }

        private List<Server> serversOf(SimulatedCluster cluster) {
            return servers.stream().filter(server -> server.cluster == cluster).toList();
        }

        private static Policy policy(String series) {
            return Workbench.keeping(KEEP).forSeries(series);
        }

        private String nextName(Server server, String series, boolean whole) {
            clock.advance(Duration.ofHours(2));
            String name = series + "-" + server.name + "-" + clock.instant().getEpochSecond();
            ledger.put(name, new Truth(server.cluster.name(), whole && !server.cluster.wiped));
            return name;
        }

        private void save(Server server) {
            String series = any(SERIES);
            String name = nextName(server, series, true);
            changing(server, "saves " + name, bench -> {
                Outcome outcome = bench.save(
                                server.cluster.datastore(), Workbench.under(policy(series), bench.stores.all()))
                        .run(new Save.Request(series, List.of(), true, false));
                assertThat(server.files()).contains(name);
                assertThat(outcome.suspicions().isEmpty())
                        .as("that it is called good, in spite of %s", outcome.suspicions())
                        .isEqualTo(ledger.get(name).good());
            });
            if (!server.cluster.wiped) {
                // Or a program that never deleted anything would pass.
                assertThat(server.files())
                        .as("its good copies on disk")
                        .filteredOn(file -> file.startsWith(series + "-" + server.name + "-")
                                && ledger.get(file).equals(ledger.get(name)))
                        .hasSizeLessThanOrEqualTo(KEEP);
            }
        }

        /** As a server writes one, with no summary and no mark. */
        private void plant(Server server, boolean damaged) {
            plant(server, damaged, any(List.of(server.directory, s3, vault)));
        }

        private void plant(Server server, boolean damaged, Object place) {
            String name = nextName(server, "timer", !damaged);
            byte[] whole = server.cluster.state().snapshot();
            byte[] content = damaged ? Samples.flipped(whole, whole.length / 2) : whole;
            if (place instanceof MemoryStore store) {
                store.plant(name, content);
            } else {
                Programs.write(server.directory.resolve("snapshots").resolve(name), content);
            }
            story.add(name + " appears in " + (place instanceof MemoryStore store ? store.id() : "local") + ", "
                    + ledger.get(name));
        }

        private List<List<String>> holdings(Server server) {
            return List.of(server.files(), s3.names(), vault.names());
        }

        private void changing(Server server, String what, Consumer<Workbench> command) {
            story.add(server.name + " " + what);
            List<List<String>> before = holdings(server);
            command.accept(server.bench());
            List<List<String>> after = holdings(server);
            for (int i = 0; i < before.size(); i++) {
                List<String> left = after.get(i);
                for (String gone : before.get(i).stream()
                        .filter(name -> !left.contains(name) && ledger.get(name).good())
                        .toList()) {
                    assertThat(ledger.get(gone).cluster())
                            .as("the cluster of %s, which has gone", gone)
                            .isEqualTo(server.cluster.name());
                    assertThat(left)
                            .as("the good ones after %s, which has gone", gone)
                            .filteredOn(name -> ledger.get(name).equals(ledger.get(gone))
                                    && timeOf(name).isAfter(timeOf(gone)))
                            .hasSizeGreaterThanOrEqualTo(KEEP);
                }
            }
        }

        private static Instant timeOf(String name) {
            return SnapshotName.parse(name).time().orElseThrow();
        }

        private void checkWhatIsReliedOn(Server server) {
            story.add(server.name + " is checked");
            var due = new Truth(server.cluster.name(), true);
            Optional<String> newest = holdings(server).stream()
                    .flatMap(List::stream)
                    .filter(name -> ledger.get(name).equals(due))
                    .max(comparing(World::timeOf));

            List<Freshness> status = server.bench().status(SnapshotFilter.ANY, Duration.ofDays(1));
            assertThat(status.getFirst().newest())
                    .as("what status finds on disk")
                    .isPresent();
            status.stream()
                    .flatMap(store -> store.newest().stream())
                    .forEach(copy -> assertThat(ledger.get(copy.name().toString()))
                            .as("%s, for status", copy.location())
                            .isEqualTo(due));

            String latest = latest(server, SnapshotFilter.ANY).orThrow();
            assertThat(ledger.get(latest)).as("%s, as latest", latest).isEqualTo(due);
            if (!outage) {
                assertThat(newest).as("the newest good one").contains(latest);
            }

            switch (latest(server, SnapshotFilter.ANY.forRestore())) {
                case Attempt.Succeeded<String>(var name) ->
                    assertThat(ledger.get(name)).as("%s, for a restore", name).isEqualTo(due);
                case Attempt.Failed<String>(var refusal) -> assertThat(refusal).hasMessageContaining("--cluster ID");
            }
        }

        private Attempt<String> latest(Server server, SnapshotFilter wanted) {
            return Attempt.of(() -> {
                try (OpenSnapshot snapshot = server.bench().opener().toRestore("latest", wanted, server.directory)) {
                    return snapshot.name();
                }
            });
        }
    }
}
