package io.etcdsnapshot.kube.table;

import static io.etcdsnapshot.kube.table.Cells.NONE;
import static io.etcdsnapshot.kube.table.Cells.UNSET;
import static io.etcdsnapshot.kube.table.Cells.firstOf;
import static io.etcdsnapshot.kube.table.Cells.isDeleting;
import static io.etcdsnapshot.kube.table.Cells.textAt;
import static io.etcdsnapshot.kube.table.Cells.texts;
import static io.etcdsnapshot.kube.table.Column.AGE;
import static io.etcdsnapshot.kube.table.Column.NAME;
import static io.etcdsnapshot.kube.table.Column.count;
import static io.etcdsnapshot.kube.table.Column.flag;
import static io.etcdsnapshot.kube.table.Column.text;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Volumes and devices, and the claims on them. */
final class StorageColumns {
    private static final Column STATUS =
            text("Status", object -> isDeleting(object) ? "Terminating" : textAt(object, "/status/phase"));
    private static final Column CLASS = text(
            "StorageClass",
            object -> object.at("/metadata/annotations")
                    .path("volume.beta.kubernetes.io/storage-class")
                    .asText(textAt(object, "/spec/storageClassName")));
    private static final Column ATTRIBUTES = text(
            "VolumeAttributesClass",
            object -> object.at("/spec/volumeAttributesClassName").asText(UNSET));
    private static final Column MODE =
            text("VolumeMode", "/spec/volumeMode", UNSET).whenWide();

    /** Empty for any other kind. */
    static List<Column> of(String kind) {
        return switch (kind) {
            case "PersistentVolume" ->
                List.of(
                        NAME,
                        text("Capacity", "/spec/capacity/storage", "0"),
                        text("Access Modes", volume -> accessModes(volume.path("spec"))),
                        text("Reclaim Policy", "/spec/persistentVolumeReclaimPolicy"),
                        STATUS,
                        text("Claim", StorageColumns::claim),
                        CLASS,
                        ATTRIBUTES,
                        text("Reason", "/status/reason"),
                        AGE,
                        MODE);
            case "PersistentVolumeClaim" ->
                List.of(
                        NAME,
                        STATUS,
                        text("Volume", "/spec/volumeName"),
                        text(
                                "Capacity",
                                claim -> hasVolume(claim)
                                        ? claim.at("/status/capacity/storage").asText("0")
                                        : ""),
                        text("Access Modes", claim -> hasVolume(claim) ? accessModes(claim.path("status")) : ""),
                        CLASS,
                        ATTRIBUTES,
                        AGE,
                        MODE);
            case "StorageClass" ->
                List.of(
                        text("Name", StorageColumns::nameOfClass).asName(),
                        text("Provisioner", "/provisioner"),
                        text("ReclaimPolicy", "/reclaimPolicy", "Delete"),
                        text("VolumeBindingMode", "/volumeBindingMode", "Immediate"),
                        flag("AllowVolumeExpansion", "/allowVolumeExpansion"),
                        AGE);
            case "VolumeAttributesClass" -> List.of(NAME, text("DriverName", "/driverName"), AGE);
            case "VolumeAttachment" ->
                List.of(
                        NAME,
                        text("Attacher", "/spec/attacher"),
                        text("PV", "/spec/source/persistentVolumeName"),
                        text("Node", "/spec/nodeName"),
                        flag("Attached", "/status/attached"),
                        AGE);
            case "CSINode" -> List.of(NAME, count("Drivers", "/spec/drivers"), AGE);
            case "CSIDriver" ->
                List.of(
                        NAME,
                        flag("AttachRequired", "/spec/attachRequired"),
                        flag("PodInfoOnMount", "/spec/podInfoOnMount"),
                        flag("StorageCapacity", "/spec/storageCapacity"),
                        text(
                                "TokenRequests",
                                driver -> driver.path("spec").has("tokenRequests")
                                        ? String.join(",", texts(driver, "/spec/tokenRequests", "/audience"))
                                        : UNSET),
                        flag("RequiresRepublish", "/spec/requiresRepublish"),
                        text(
                                "Modes",
                                driver -> firstOf(
                                        String.join(",", texts(driver, "/spec/volumeLifecycleModes", "")), NONE)),
                        AGE);

            case "DeviceClass", "ResourceClaimTemplate" -> List.of(NAME, AGE);
            case "ResourceClaim" -> List.of(NAME, text("State", StorageColumns::state), AGE);
            case "ResourceSlice" ->
                List.of(
                        NAME,
                        text("Node", "/spec/nodeName"),
                        text("Driver", "/spec/driver"),
                        text("Pool", "/spec/pool/name"),
                        AGE);
            default -> List.of();
        };
    }

    private static boolean hasVolume(JsonNode claim) {
        return !textAt(claim, "/spec/volumeName").isEmpty();
    }

    private static String claim(JsonNode volume) {
        JsonNode claim = volume.at("/spec/claimRef");
        return claim.isObject() ? textAt(claim, "/namespace") + "/" + textAt(claim, "/name") : "";
    }

    private static String accessModes(JsonNode holder) {
        return Stream.of(
                        Map.entry("ReadWriteOnce", "RWO"),
                        Map.entry("ReadOnlyMany", "ROX"),
                        Map.entry("ReadWriteMany", "RWX"),
                        Map.entry("ReadWriteOncePod", "RWOP"))
                .filter(mode -> texts(holder, "/accessModes", "").contains(mode.getKey()))
                .map(Map.Entry::getValue)
                .collect(joining(","));
    }

    private static String nameOfClass(JsonNode storageClass) {
        boolean isDefault = Stream.of("storageclass.kubernetes.io", "storageclass.beta.kubernetes.io")
                .anyMatch(domain -> storageClass
                        .at("/metadata/annotations")
                        .path(domain + "/is-default-class")
                        .asText()
                        .equals("true"));
        return textAt(storageClass, "/metadata/name") + (isDefault ? " (default)" : "");
    }

    private static String state(JsonNode claim) {
        if (!claim.at("/status/allocation").isObject()) {
            return isDeleting(claim) ? "deleted" : "pending";
        }
        return (isDeleting(claim) ? "deleted," : "") + "allocated"
                + (claim.at("/status/reservedFor").isEmpty() ? "" : ",reserved");
    }

    private StorageColumns() {}
}
