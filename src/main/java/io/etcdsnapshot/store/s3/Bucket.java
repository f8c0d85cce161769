package io.etcdsnapshot.store.s3;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.http.Url;
import io.etcdsnapshot.store.blob.Blobs;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * Where a bucket is, as configured. It holds no credentials, since it is copied into records.
 *
 * @param endpoint {@code host[:port]}
 * @param ca paths or base64 texts of PEM certificates, separated by spaces
 * @param lookup {@code dns}, {@code path}, or anything else for automatic
 * @param insecure plain HTTP
 */
public record Bucket(
        String endpoint,
        String ca,
        boolean skipVerify,
        String name,
        String lookup,
        String region,
        String folder,
        boolean insecure) {
    /** Moves a scheme out of the endpoint, which is how a server needs it spelled in a record. */
    public Bucket {
        if (endpoint.regionMatches(true, 0, "http://", 0, 7)) {
            insecure = true;
        } else if (endpoint.regionMatches(true, 0, "https://", 0, 8)) {
            insecure = false;
        }
        endpoint = endpoint.replaceFirst("(?i)^https?://", "").replaceFirst("/$", "");
    }

    /** The start of every key: the folder as Go's {@code path.Join} cleans it, and a slash. */
    public String keyPrefix() {
        String clean = Path.of(folder).normalize().toString();
        return clean.isEmpty() || clean.endsWith("/") ? clean : clean + "/";
    }

    String key(String path) {
        return Blobs.key(keyPrefix(), path);
    }

    public String locationPrefix() {
        return "s3://" + name + "/" + keyPrefix();
    }

    /** Whether both are one folder of one bucket, as far as their spelling tells. */
    public boolean isSamePlaceAs(Bucket other) {
        return place().equals(other.place());
    }

    private List<String> place() {
        String host = endpoint.toLowerCase(Locale.ROOT)
                .replaceFirst(":(80|443)$", "")
                .replaceFirst("^localhost\\b", "127.0.0.1");
        return List.of(
                host.endsWith(".amazonaws.com") ? S3Settings.DEFAULT_ENDPOINT : host,
                name,
                keyPrefix().replaceFirst("^/", ""));
    }

    /** For the record of a failure, which may be that the endpoint was given with a user and password in it. */
    public Bucket withoutLogin() {
        return new Bucket(
                endpoint.substring(endpoint.lastIndexOf('@') + 1),
                ca,
                skipVerify,
                name,
                lookup,
                region,
                folder,
                insecure);
    }

    Url url() {
        return Url.parse((insecure ? "http://" : "https://") + endpoint)
                .filter(url -> url.standIn().getUserInfo() == null
                        && url.standIn().getPath().isEmpty()
                        && url.standIn().getQuery() == null)
                .orElseThrow(
                        () -> Failure.of(
                                "--s3-endpoint must be a host with an optional port and scheme, such as minio.example.com:9000, with no path or user"));
    }

    /** Amazon's global name stands for the region's own host, as it does for a server. */
    boolean isAtAmazon() {
        return endpoint.equals(S3Settings.DEFAULT_ENDPOINT) && !insecure;
    }

    /** The host that requests go to, once the region is known. */
    String host(String inRegion) {
        String store = isAtAmazon()
                ? "s3.dualstack." + inRegion + ".amazonaws.com" + (inRegion.startsWith("cn-") ? ".cn" : "")
                : url().host();
        // The SDK keeps a name in the path if it is no DNS name, a dot would break TLS, or the host is an address.
        boolean fits = name.matches("[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]")
                && (insecure || !name.contains("."))
                && !store.matches("[\\d.]+|\\[.*");
        return usesVirtualHost() && fits ? name + "." + store : store;
    }

    /** Whether the bucket's name goes in the host name instead of the path. */
    boolean usesVirtualHost() {
        String host = url().host();
        return switch (lookup.toLowerCase(Locale.ROOT)) {
            case "dns" -> true;
            case "path" -> false;
            // A dot in the name would put the host outside the vendor's wildcard certificate.
            default ->
                host.contains("aliyun")
                        || ((host.endsWith(".amazonaws.com")
                                        || host.endsWith(".amazonaws.com.cn")
                                        || host.equals("storage.googleapis.com"))
                                && (insecure || !name.contains(".")));
        };
    }
}
