package io.etcdsnapshot.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.kube.Cluster;
import io.etcdsnapshot.kube.Kubeconfig;
import io.etcdsnapshot.store.s3.Bucket;
import io.etcdsnapshot.store.s3.S3Settings;
import io.etcdsnapshot.text.GoValues;
import io.etcdsnapshot.text.Json;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * S3 settings from a Secret in {@code kube-system}.
 *
 * @param retention overrides flags and files
 */
public record S3ConfigSecret(S3Settings settings, Optional<Integer> retention) {
    /**
     * Reads the Secret, and the CA ConfigMap that it may name.
     *
     * @param defaults supplies the timeout, and the options that a server's Secret has no key for
     */
    public static S3ConfigSecret read(
            Cluster cluster, Kubeconfig kubeconfig, String name, S3Settings defaults, Reporter reporter) {
        if (kubeconfig.find().isEmpty()) {
            throw Failure.of(
                    "the S3 settings in the Secret " + name + " cannot be read without a kubeconfig",
                    "give --kubeconfig, or the --s3 options themselves");
        }
        JsonNode secret = fetch(cluster, name)
                .orElseThrow(() -> Failure.of(
                        "the Secret kube-system/" + name + " does not exist",
                        "create it, or correct --s3-config-secret"));
        var data = new Data(name, decoded(secret.path("data")), reporter);
        var bucket = new Bucket(
                data.text("endpoint", S3Settings.DEFAULT_ENDPOINT),
                authorities(cluster, data, reporter),
                data.parsed("skip-ssl-verify", GoValues::bool).orElse(false),
                data.text("bucket", ""),
                data.text("bucket-lookup-type", ""),
                data.text("region", S3Settings.DEFAULT_REGION),
                data.text("folder", ""),
                data.parsed("insecure", GoValues::bool).orElse(false));
        var keys =
                new S3Settings.Keys(data.secret("access-key"), data.secret("secret-key"), data.secret("session-token"));
        return new S3ConfigSecret(
                new S3Settings(
                        bucket,
                        keys,
                        data.secret("proxy"),
                        data.parsed("timeout", GoValues::duration)
                                .map(defaults.limits()::withTotal)
                                .orElse(defaults.limits()),
                        defaults.writing()),
                data.parsed(
                        "retention",
                        text -> Optional.of(text)
                                .filter(digits -> digits.matches("[-+]?\\d{1,9}"))
                                .map(Integer::valueOf)));
    }

    private static Optional<JsonNode> fetch(Cluster cluster, String name) {
        try {
            return cluster.secret(name);
        } catch (Failure e) {
            throw e.within("the S3 settings in the Secret " + name + " cannot be read");
        }
    }

    /** Each PEM text in base64, joined by spaces, which is how a server records them. */
    private static String authorities(Cluster cluster, Data data, Reporter reporter) {
        var pems = new ArrayList<>(List.of(data.text("endpoint-ca", "")));
        String name = data.text("endpoint-ca-name", "");
        if (!name.isEmpty()) {
            cluster.configMap(name)
                    .ifPresentOrElse(
                            map -> {
                                pems.addAll(new TreeMap<>(Json.strings(map.path("data"))).values());
                                pems.addAll(decoded(map.path("binaryData")).values());
                            },
                            () -> reporter.warn("The ConfigMap kube-system/" + name
                                    + ", which should hold the S3 CA, does not exist."));
        }
        return pems.stream()
                .filter(pem -> !pem.isEmpty())
                .map(pem -> Base64.getEncoder().encodeToString(pem.getBytes(UTF_8)))
                .collect(joining(" "));
    }

    private static Map<String, String> decoded(JsonNode base64Values) {
        var values = new TreeMap<>(Json.strings(base64Values));
        values.replaceAll((_, value) -> new String(Base64.getDecoder().decode(value), UTF_8));
        return values;
    }

    private record Data(String secretName, Map<String, String> values, Reporter reporter) {
        String text(String key, String byDefault) {
            return values.getOrDefault("etcd-s3-" + key, byDefault);
        }

        Secret secret(String key) {
            return new Secret(text(key, ""));
        }

        <T> Optional<T> parsed(String key, Function<String, Optional<T>> parser) {
            String text = text(key, "").strip();
            Optional<T> value = parser.apply(text);
            if (value.isEmpty() && !text.isEmpty()) {
                reporter.warn("Ignoring " + "etcd-s3-" + key + " in the Secret kube-system/" + secretName
                        + ", because its value cannot be read.");
            }
            return value;
        }
    }
}
