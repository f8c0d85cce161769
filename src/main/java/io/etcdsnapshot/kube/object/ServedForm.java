package io.etcdsnapshot.kube.object;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.etcdsnapshot.text.Json;
import java.util.Map;
import java.util.Set;

/** What an API server does to a built-in object between reading it from etcd and sending it to kubectl. */
final class ServedForm {
    /** These versions are stored by releases that serve v1, and have its fields. Others differ from v1, and stay as they are. */
    private static final Set<String> SAME_AS_V1 =
            Set.of("flowcontrol.apiserver.k8s.io/v1beta3", "resource.k8s.io/v1beta2");

    private static final Set<String> BETA_KINDS_SAME_AS_V1 =
            Set.of("IPAddress", "ServiceCIDR", "VolumeAttributesClass");

    /** In v1 each version of a definition has its own. */
    private static final Map<String, String> PER_VERSION = Map.of(
            "validation", "schema",
            "subresources", "subresources",
            "additionalPrinterColumns", "additionalPrinterColumns",
            "selectableFields", "selectableFields");

    static void apply(ObjectNode object) {
        String apiVersion = object.path("apiVersion").asText();
        String kind = object.path("kind").asText();
        if (apiVersion.equals("apiextensions.k8s.io/v1beta1")) {
            Json.objectsAt(object, "/spec").forEach(ServedForm::definitionToV1);
            relabel(object, "v1");
        } else if (apiVersion.equals("v1") && kind.equals("PersistentVolumeClaim")) {
            claim(object);
        } else if (apiVersion.equals("apps/v1") && kind.equals("StatefulSet")) {
            Json.objectsAt(object, "/spec/volumeClaimTemplates")
                    .forEach(template -> claim(template.put("apiVersion", "v1").put("kind", "PersistentVolumeClaim")));
        } else if ((SAME_AS_V1.contains(apiVersion) && Schema.builtIn().knows(Kinds.groupOf(apiVersion) + "/v1", kind))
                || apiVersion.equals("apiregistration.k8s.io/v1beta1")
                || (apiVersion.endsWith(".k8s.io/v1beta1") && BETA_KINDS_SAME_AS_V1.contains(kind))) {
            relabel(object, "v1");
        }
    }

    static void relabel(ObjectNode object, String version) {
        object.put("apiVersion", Kinds.groupOf(object.path("apiVersion").asText()) + "/" + version);
    }

    private static void claim(ObjectNode claim) {
        Json.objectsAt(claim, "/status").forEach(status -> status.putIfAbsent("phase", TextNode.valueOf("Pending")));
    }

    private static void definitionToV1(ObjectNode spec) {
        spec.remove("version");
        PER_VERSION.forEach((old, name) -> {
            JsonNode shared = spec.remove(old);
            if (shared != null) {
                Json.objectsAt(spec, "/versions").forEach(version -> version.set(name, shared.deepCopy()));
            }
        });
        for (ObjectNode version : Json.objectsAt(spec, "/versions")) {
            Json.objectsAt(version, "/additionalPrinterColumns")
                    .forEach(column -> move(column, "JSONPath", column, "jsonPath"));
        }
        for (ObjectNode conversion : Json.objectsAt(spec, "/conversion")) {
            ObjectNode webhook = Json.object();
            move(conversion, "webhookClientConfig", webhook, "clientConfig");
            move(conversion, "conversionReviewVersions", webhook, "conversionReviewVersions");
            if (!webhook.isEmpty()) {
                conversion.set("webhook", webhook);
            }
        }
        if (!spec.path("preserveUnknownFields").asBoolean()) {
            spec.remove("preserveUnknownFields");
        }
    }

    private static void move(ObjectNode from, String name, ObjectNode to, String newName) {
        JsonNode value = from.remove(name);
        if (value != null) {
            to.set(newName, value);
        }
    }

    private ServedForm() {}
}
