package io.etcdsnapshot.kube.object;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.snapshot.TokenHash;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Yaml;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The certificates and keys that a k3s or RKE2 server keeps in etcd, encrypted with the server token. */
public final class Bootstrap {
    public static final String PREFIX = "/bootstrap/";

    /** Where the server keeps each of its files, below its own directory. */
    private static final Map<String, String> PLACES = Map.ofEntries(
            Map.entry("ServerCA", "tls/server-ca.crt"),
            Map.entry("ServerCAKey", "tls/server-ca.key"),
            Map.entry("ClientCA", "tls/client-ca.crt"),
            Map.entry("ClientCAKey", "tls/client-ca.key"),
            Map.entry("RequestHeaderCA", "tls/request-header-ca.crt"),
            Map.entry("RequestHeaderCAKey", "tls/request-header-ca.key"),
            Map.entry("ETCDServerCA", "tls/etcd/server-ca.crt"),
            Map.entry("ETCDServerCAKey", "tls/etcd/server-ca.key"),
            Map.entry("ETCDPeerCA", "tls/etcd/peer-ca.crt"),
            Map.entry("ETCDPeerCAKey", "tls/etcd/peer-ca.key"),
            Map.entry("ServiceKey", "tls/service.key"),
            Map.entry("PasswdFile", "cred/passwd"),
            Map.entry("IPSECKey", "cred/ipsec.psk"),
            Map.entry("EncryptionConfig", "cred/encryption-config.json"),
            Map.entry("EncryptionHash", "cred/encryption-state.json"));

    private final JsonNode files;

    private Bootstrap(JsonNode files) {
        this.files = files;
    }

    /** Empty if it was not made with this token. */
    public static Optional<Bootstrap> open(byte[] value, Secret token) {
        String[] saltAndData = new String(value, UTF_8).split(":", -1);
        if (saltAndData.length != 2 || saltAndData[0].isEmpty()) {
            return Optional.empty();
        }
        byte[] key = Ciphers.keyFrom(TokenHash.password(token), saltAndData[0]);
        return Ciphers.aesGcm(key, Ciphers.fromBase64(saltAndData[1]), new byte[0])
                .map(Json::parse)
                .map(Bootstrap::new);
    }

    /** Empty if the cluster did not encrypt its Secrets. */
    public Optional<EncryptionConfig> encryptionConfig() {
        byte[] content = content("EncryptionConfig");
        return content.length == 0
                ? Optional.empty()
                : Optional.of(EncryptionConfig.of(Yaml.of(Path.of("the snapshot's encryption-config.json"), content)));
    }

    /** The one with which agents join. Each line of its file has a password, and then the user's name. */
    public Optional<Secret> agentPassword() {
        return new String(content("PasswdFile"), UTF_8)
                .lines()
                .filter(line -> line.contains(",node,node,"))
                .map(line -> line.substring(0, line.lastIndexOf(",node,node,")))
                .map(field -> new Secret(
                        field.startsWith("\"")
                                ? field.substring(1, field.length() - 1).replace("\"\"", "\"")
                                : field))
                .findFirst();
    }

    /** What it holds, by where that belongs in a server's directory. */
    public SortedMap<Path, byte[]> filesIn(Path server) {
        var placed = new TreeMap<Path, byte[]>();
        PLACES.forEach((name, place) -> {
            if (files.has(name)) {
                placed.put(server.resolve(place), content(name));
            }
        });
        return placed;
    }

    private byte[] content(String name) {
        JsonNode file = files.path(name);
        // Releases before 2022 stored the content alone.
        return Ciphers.fromBase64((file.isTextual() ? file : file.path("Content")).asText(""));
    }
}
