package io.etcdsnapshot.recover;

import static io.etcdsnapshot.recover.Fates.fates;
import static io.etcdsnapshot.recover.Manifests.autoscaler;
import static io.etcdsnapshot.recover.Manifests.claim;
import static io.etcdsnapshot.recover.Manifests.job;
import static io.etcdsnapshot.recover.Manifests.statefulSet;
import static io.etcdsnapshot.recover.Manifests.volume;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.LiveCluster;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever has befallen a namespace, its recovery costs no claim and no volume. */
class AccidentsIT {
    @AutoClose
    private static final LiveCluster CLUSTER = new LiveCluster();

    private static final int SETS = 8;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void noClaimOrVolumeIsEverDeleted(int seed) {
        var random = new Random(seed);
        String namespace = "seed" + seed;
        CLUSTER.create(
                namespace,
                IntStream.range(0, SETS)
                        .boxed()
                        .flatMap(i -> application(namespace, "db" + i, random))
                        .toArray(String[]::new));
        settle(namespace);
        String snapshot = CLUSTER.save();
        for (int i = 0; i < 3 * SETS; i++) {
            befall(namespace, "db" + random.nextInt(SETS), random);
        }
        settle(namespace);

        for (String overwrite : List.of("--overwrite=false", "--overwrite=true")) {
            Map<String, String> before = storage(namespace);
            Result result = CLUSTER.recover(snapshot, "-n", namespace, overwrite);
            assertThat(result.exit()).as(result.err()).isIn(0, 3);
            idle(namespace, fates(result));
            settle(namespace);
            assertThat(storage(namespace)).as(result.out()).containsAllEntriesOf(before);
            assertThat(before).isNotEmpty();
        }
        CLUSTER.delete(namespace, "namespace", namespace, "--wait=false");
    }

    private static Stream<String> application(String namespace, String set, Random random) {
        int replicas = random.nextInt(1, 4);
        String disk = namespace + "-" + set;
        return Stream.concat(
                Stream.of(
                        volume(disk, policy(random)),
                        claim("data-" + set + "-0", disk),
                        statefulSet(set, replicas, policy(random)),
                        job(set)),
                random.nextInt(4) == 0
                        ? Stream.empty()
                        : Stream.of(autoscaler(set, random.nextInt(1, replicas + 1), replicas + random.nextInt(2))));
    }

    private static String policy(Random random) {
        return random.nextInt(3) == 0 ? "Retain" : "Delete";
    }

    /** One may come to nothing, because an earlier one has removed its object. */
    private static void befall(String namespace, String set, Random random) {
        String scale = "--replicas=" + random.nextInt(1, 6);
        String retention = "--patch={\"spec\":{\"persistentVolumeClaimRetentionPolicy\":{\"whenScaled\":\"%s\"}}}"
                .formatted(policy(random));
        List<List<String>> commands = switch (random.nextInt(8)) {
            case 0 -> List.of(List.of("delete", "hpa/" + set));
            case 1, 2 -> List.of(List.of("delete", "hpa/" + set), List.of("scale", "sts/" + set, scale));
            case 3 -> List.of(List.of("delete", "sts/" + set));
            case 4 -> List.of(List.of("delete", "sts/" + set, "--cascade=orphan"));
            case 5 ->
                List.of(
                        List.of("delete", "sts/" + set, "--cascade=foreground"),
                        List.of("delete", "pods", "-l=app=" + set),
                        List.of("delete", "pvc/data-" + set + "-0"));
            case 6 -> List.of(List.of("patch", "sts/" + set, retention));
            default -> List.of(List.of("delete", "job/" + set));
        };
        commands.forEach(command -> CLUSTER.kubectl(namespace, command));
    }

    /** There are no metrics here, so this is what each autoscaler that we have had a hand in would do with no load. */
    private static void idle(String namespace, Map<String, String> fates) {
        for (JsonNode scaler : CLUSTER.get(namespace, "hpa").path("items")) {
            String set = scaler.at("/metadata/name").asText();
            if (Stream.of("HorizontalPodAutoscaler/", "StatefulSet/")
                    .anyMatch(kind -> fates.getOrDefault(kind + set, "").matches("(created|overwritten).*"))) {
                CLUSTER.kubectl(namespace, "scale", "sts/" + set, "--replicas=" + scaler.at("/spec/minReplicas"));
            }
        }
    }

    /** The name of each claim and volume that is not being deleted, by its uid. */
    private static Map<String, String> storage(String namespace) {
        return CLUSTER.get(namespace, "pvc,pv")
                .path("items")
                .valueStream()
                .map(item -> item.path("metadata"))
                .filter(metadata -> !metadata.has("deletionTimestamp"))
                .collect(Collectors.toMap(
                        metadata -> metadata.path("uid").asText(),
                        metadata -> metadata.path("name").asText()));
    }

    /** Until each set is within its autoscaler's bounds and has its Pods, and no claim is on its way out with a Pod. */
    private static void settle(String namespace) {
        Programs.await("the controllers", () -> {
            Map<String, List<JsonNode>> all = CLUSTER.get(namespace, "sts,hpa,pods,pvc")
                    .path("items")
                    .valueStream()
                    .collect(Collectors.groupingBy(item -> item.path("kind").asText()));
            Function<String, Stream<JsonNode>> of = kind -> all.getOrDefault(kind, List.of()).stream();
            Predicate<JsonNode> isAtRest = set -> {
                long replicas = set.at("/spec/replicas").asLong();
                JsonNode name = set.at("/metadata/name");
                return of.apply("Pod")
                                        .filter(pod ->
                                                pod.at("/metadata/labels/app").equals(name))
                                        .count()
                                == replicas
                        && set.at("/status/observedGeneration").equals(set.at("/metadata/generation"))
                        && of.apply("HorizontalPodAutoscaler")
                                .filter(scaler -> scaler.at("/metadata/name").equals(name))
                                .allMatch(scaler -> replicas
                                                >= scaler.at("/spec/minReplicas")
                                                        .asLong()
                                        && replicas
                                                <= scaler.at("/spec/maxReplicas")
                                                        .asLong());
            };
            return of.apply("StatefulSet").allMatch(isAtRest)
                    && of.apply("PersistentVolumeClaim")
                            .map(claim -> claim.path("metadata"))
                            .noneMatch(claim -> claim.has("deletionTimestamp")
                                    || claim.at("/ownerReferences/0/kind")
                                            .asText()
                                            .equals("Pod"));
        });
    }
}
