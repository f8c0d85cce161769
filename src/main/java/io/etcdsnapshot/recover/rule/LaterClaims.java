package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** One live claim that the snapshot lacks, for the uid of each object that owns such a one, itself or through a StatefulSet. */
record LaterClaims(String namespace) implements Scene.Survey<Map<String, String>> {
    @Override
    public Map<String, String> of(Scene scene) {
        var setsByStem = new HashMap<String, JsonNode>();
        for (JsonNode set : scene.allLive("StatefulSet", namespace)) {
            StatefulSetRule.claimStemsOf(set).forEach(stem -> setsByStem.put(stem, set));
        }
        var byOwner = new HashMap<String, String>();
        for (JsonNode claim : scene.allLive("PersistentVolumeClaim", namespace)) {
            String name = claim.at("/metadata/name").asText();
            if (!scene.past()
                    .has(Subject.of(
                            "PersistentVolumeClaim",
                            claim.at("/metadata/namespace").asText(),
                            name))) {
                Stream.concat(Stream.of(claim), Stream.ofNullable(setsByStem.get(StatefulSetRule.stemOf(name))))
                        .flatMap(
                                object -> object.at("/metadata/ownerReferences").valueStream())
                        .forEach(owner -> byOwner.putIfAbsent(owner.path("uid").asText(), name));
            }
        }
        return byOwner;
    }
}
