package io.etcdsnapshot.kube.object;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.snapshot.TokenHash;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Yaml;
import java.nio.file.Path;
import java.util.Optional;

/** The certificates and keys that a k3s or RKE2 server keeps in etcd, encrypted with the server token. */
public final class Bootstrap {
    public static final String PREFIX = "/bootstrap/";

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

    private byte[] content(String name) {
        JsonNode file = files.path(name);
        // Releases before 2022 stored the content alone.
        return Ciphers.fromBase64((file.isTextual() ? file : file.path("Content")).asText(""));
    }
}
