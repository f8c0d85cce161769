package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A StatefulSet whose policy deletes the claims of each Pod that it no longer needs.
 *
 * @param first the number of its first Pod
 * @param pods the numbers of those that it has, or is about to
 */
record ScaleDown(Subject set, long first, List<Long> pods) {
    private record PodsByStem(String namespace) implements Scene.Survey<Map<String, List<String>>> {
        @Override
        public Map<String, List<String>> of(Scene scene) {
            return scene.liveNames(new ObjectApi.Resource("v1", BuiltInKinds.named("Pod")), namespace).stream()
                    .collect(Collectors.groupingBy(StatefulSetRule::stemOf));
        }
    }

    /** Empty if its policy is to keep them. */
    static Optional<ScaleDown> of(Subject set, JsonNode object, Scene scene) {
        if (!StatefulSetRule.deletesClaims(object, "whenScaled")) {
            return Optional.empty();
        }
        List<Long> running = scene.once(new PodsByStem(set.namespace())).getOrDefault(set.name(), List.of()).stream()
                .map(pod -> Long.valueOf(pod.substring(set.name().length() + 1)))
                .toList();
        return Optional.of(new ScaleDown(set, firstOf(object), running).withPodsOf(object));
    }

    private static long firstOf(JsonNode set) {
        return set.at("/spec/ordinals/start").asLong();
    }

    /** The first and the last that a set is meant to have stand for those between, of which there may be any number. */
    ScaleDown withPodsOf(JsonNode object) {
        long replicas = object.at("/spec/replicas").asLong();
        Stream<Long> ends = replicas == 0 ? Stream.empty() : Stream.of(firstOf(object), firstOf(object) + replicas - 1);
        return new ScaleDown(
                set,
                first,
                Stream.concat(pods.stream(), ends).distinct().sorted().toList());
    }

    List<String> podsBeyond(long replicas) {
        return pods.stream()
                .filter(number -> number < first || number >= first + replicas)
                .map(number -> set.name() + "-" + number)
                .toList();
    }
}
