package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A StatefulSet whose policy deletes the claims of each Pod that it no longer needs.
 *
 * @param first the number of its first Pod
 * @param pods the numbers of those that it has, or is about to
 */
record ScaleDown(Subject set, long first, SortedSet<Long> pods) {
    /** Empty if its policy is to keep them. */
    static Optional<ScaleDown> of(Subject set, JsonNode object, Scene scene) {
        JsonNode spec = object.path("spec");
        if (!spec.at("/persistentVolumeClaimRetentionPolicy/whenScaled")
                        .asText()
                        .equals("Delete")
                || spec.path("volumeClaimTemplates").isEmpty()) {
            return Optional.empty();
        }
        long first = spec.at("/ordinals/start").asLong();
        var pods = new TreeSet<Long>();
        // The last that it is about to have stands for those before it, of which there may be any number.
        if (spec.path("replicas").asLong() > 0) {
            pods.add(first + spec.path("replicas").asLong() - 1);
        }
        Pattern ours = Pattern.compile(Pattern.quote(set.name()) + "-(\\d{1,10})");
        for (String pod : scene.liveNames(new ObjectApi.Resource("v1", BuiltInKinds.named("Pod")), set.namespace())) {
            Matcher name = ours.matcher(pod);
            if (name.matches()) {
                pods.add(Long.valueOf(name.group(1)));
            }
        }
        return Optional.of(new ScaleDown(set, first, pods));
    }

    List<String> podsBeyond(long replicas) {
        return pods.stream()
                .filter(number -> number < first || number >= first + replicas)
                .map(number -> set.name() + "-" + number)
                .toList();
    }
}
