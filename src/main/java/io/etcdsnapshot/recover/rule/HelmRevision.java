package io.etcdsnapshot.recover.rule;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Yaml;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** The part of a record of Helm's that stays the same when the revision is superseded. */
record HelmRevision(JsonNode values, String manifest) {
    private static final int LARGEST = 64 << 20;
    private static final Pattern NEXT_DOCUMENT = Pattern.compile("(?m)^---.*$");

    /** Empty if it is not in the form that Helm 3 and 4 write. */
    static Optional<HelmRevision> in(JsonNode record) {
        InputStream text =
                new ByteArrayInputStream(record.at("/data/release").asText().getBytes(UTF_8));
        if (record.path("kind").asText().equals("Secret")) {
            text = Base64.getDecoder().wrap(text);
        }
        try (var json = new GZIPInputStream(Base64.getDecoder().wrap(text))) {
            JsonNode release = Json.parse(json.readNBytes(LARGEST));
            return release.has("manifest")
                    ? Optional.of(new HelmRevision(
                            release.path("config"), release.path("manifest").asText()))
                    : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** The objects that it has and the other lacks, each as in {@code service/web}. */
    List<String> objectsBeyond(HelmRevision other) {
        return objects().keySet().stream()
                .filter(not(other.objects()::containsKey))
                .toList();
    }

    /** What a rollback from another revision to this one would delete, or scale down, and so cost claims. */
    List<String> claimsAtStakeFrom(HelmRevision later) {
        Map<String, String> today = later.objects();
        Stream<String> deleted = later.objectsBeyond(this).stream()
                .filter(name -> name.matches("(persistentvolume(claim)?|namespace)/.*")
                        || today.getOrDefault(name, "").matches("(?s).*whenDeleted\\W+Delete.*"));
        Stream<String> scaled = objects().entrySet().stream()
                .filter(object -> object.getValue().matches("(?s).*whenScaled\\W+Delete.*"))
                .map(Map.Entry::getKey);
        return Stream.concat(deleted, scaled).toList();
    }

    private Map<String, String> objects() {
        var objects = new TreeMap<String, String>();
        NEXT_DOCUMENT
                .splitAsStream(manifest)
                .forEach(document -> Attempt.of(() -> nameOf(document))
                        .value()
                        .filter(not("/"::equals))
                        .ifPresent(name -> objects.put(name, document)));
        return objects;
    }

    private static String nameOf(String document) {
        Yaml object = Yaml.of(Path.of("manifest"), document.getBytes(UTF_8));
        return object.get("kind").text().toLowerCase(Locale.ROOT) + "/"
                + object.get("metadata").get("name").text();
    }
}
