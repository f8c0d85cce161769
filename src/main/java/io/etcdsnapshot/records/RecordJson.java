package io.etcdsnapshot.records;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.ServerNames;
import io.etcdsnapshot.store.s3.Bucket;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Quantity;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Records in the API's JSON, with the fields in a server's order. */
public record RecordJson(ServerNames names) {
    static final String API_VERSION = "k3s.cattle.io/v1";
    static final String KIND = "ETCDSnapshotFile";

    /** What {@code list -o json} prints. */
    public ObjectNode list(List<SnapshotRecord> records) {
        ObjectNode list = Json.object().put("kind", "List").put("apiVersion", "v1");
        list.putObject("metadata");
        return records.isEmpty()
                ? list.putNull("items")
                : list.set("items", Json.array(records, record -> object(record, record.key())));
    }

    ObjectNode object(SnapshotRecord record, String name) {
        ObjectNode object = Json.object().put("kind", KIND).put("apiVersion", API_VERSION);
        ObjectNode metadata = object.putObject("metadata").put("name", name).putNull("creationTimestamp");
        metadata.putObject("labels").put(names.storageLabel(), record.holder());
        if (!record.tokenHash().isEmpty()) {
            metadata.putObject("annotations").put(names.tokenAnnotation(), record.tokenHash());
        }

        ObjectNode spec = object.putObject("spec")
                .put("snapshotName", record.file())
                .put("nodeName", record.node())
                .put("location", record.location());
        if (!record.metadata().isEmpty()) {
            spec.set("metadata", Json.object(record.metadata()));
        }
        record.bucket().ifPresent(bucket -> describe(bucket, spec.putObject("s3")));

        String time = record.created().toString();
        ObjectNode status = object.putObject("status")
                .put("size", Quantity.format(record.size()))
                .put("creationTime", time)
                .put("readyToUse", record.error().isEmpty());
        record.error()
                .ifPresent(
                        message -> status.putObject("error").put("time", time).put("message", message));
        return object;
    }

    private static void describe(Bucket bucket, ObjectNode s3) {
        Json.putUnlessEmpty(s3, "endpoint", bucket.endpoint());
        Json.putUnlessEmpty(s3, "endpointCA", bucket.ca());
        if (bucket.skipVerify()) {
            s3.put("skipSSLVerify", true);
        }
        Json.putUnlessEmpty(s3, "bucket", bucket.name());
        Json.putUnlessEmpty(s3, "bucketLookup", bucket.lookup());
        Json.putUnlessEmpty(s3, "region", bucket.region());
        Json.putUnlessEmpty(s3, "prefix", bucket.folder());
        if (bucket.insecure()) {
            s3.put("insecure", true);
        }
    }

    /** The merge patch that makes a stored record say {@code wanted}, and leaves what others added to it. */
    ObjectNode correction(StoredRecord stored, SnapshotRecord wanted) {
        ObjectNode patch = object(wanted, stored.name());
        ((ObjectNode) patch.get("metadata")).put("uid", stored.uid()).remove("creationTimestamp");
        if (wanted.error().isEmpty()) {
            ((ObjectNode) patch.get("status")).putNull("error");
        }
        if (patch.get("spec").get("metadata") instanceof ObjectNode metadata) {
            stored.content().metadata().keySet().stream()
                    .filter(key -> !metadata.has(key))
                    .forEach(metadata::putNull);
        }
        return patch;
    }

    StoredRecord read(JsonNode object) {
        return read(object, new MetadataPool());
    }

    StoredRecord read(JsonNode object, MetadataPool pool) {
        JsonNode metadata = object.path("metadata");
        JsonNode spec = object.path("spec");
        JsonNode status = object.path("status");
        Instant since = time(metadata.path("creationTimestamp")).orElse(Instant.EPOCH);
        var content = new SnapshotRecord(
                spec.path("snapshotName").asText(),
                spec.path("nodeName").asText(),
                spec.path("location").asText(),
                Optional.of(spec.path("s3")).filter(JsonNode::isObject).map(RecordJson::bucket),
                Quantity.parse(status.path("size").asText()).orElse(0L),
                time(status.path("error").path("time"))
                        .or(() -> time(status.path("creationTime")))
                        .orElse(since),
                pool.shared(Json.strings(spec.path("metadata"))),
                metadata.path("annotations").path(names.tokenAnnotation()).asText(),
                status.has("error")
                        ? Optional.of(status.path("error").path("message").asText("etcd snapshot failed"))
                        : Optional.empty());
        var finalizers = new ArrayList<String>();
        metadata.path("finalizers").forEach(finalizer -> finalizers.add(finalizer.asText()));
        return new StoredRecord(
                metadata.path("name").asText(),
                metadata.path("uid").asText(),
                metadata.path("labels").path(names.storageLabel()).asText(),
                content,
                since,
                time(metadata.path("deletionTimestamp")),
                List.copyOf(finalizers));
    }

    private static Bucket bucket(JsonNode s3) {
        return new Bucket(
                s3.path("endpoint").asText(),
                s3.path("endpointCA").asText(),
                s3.path("skipSSLVerify").asBoolean(),
                s3.path("bucket").asText(),
                s3.path("bucketLookup").asText(),
                s3.path("region").asText(),
                s3.path("prefix").asText(),
                s3.path("insecure").asBoolean());
    }

    private static Optional<Instant> time(JsonNode text) {
        try {
            return text.isTextual() ? Optional.of(instant(text.asText())) : Optional.empty();
        } catch (DateTimeException | NumberFormatException e) {
            return Optional.empty();
        }
    }

    /** The general parser is slow to warm up, and the API server writes every time in one form. */
    private static Instant instant(String text) {
        if (text.length() != "2006-01-02T15:04:05Z".length() || !text.endsWith("Z")) {
            return Instant.parse(text);
        }
        return LocalDateTime.of(
                        Integer.parseInt(text, 0, 4, 10),
                        Integer.parseInt(text, 5, 7, 10),
                        Integer.parseInt(text, 8, 10, 10),
                        Integer.parseInt(text, 11, 13, 10),
                        Integer.parseInt(text, 14, 16, 10),
                        Integer.parseInt(text, 17, 19, 10))
                .toInstant(ZoneOffset.UTC);
    }
}
