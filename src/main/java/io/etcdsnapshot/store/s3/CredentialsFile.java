package io.etcdsnapshot.store.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.SmallFiles;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.profiles.ProfileFile;

/**
 * Amazon's two files of profiles, and the one that the environment chooses.
 *
 * @param path the shared credentials file, whose entries come before those of the config file
 * @param named absent for the default
 */
record CredentialsFile(Path path, Path config, Optional<String> named) {
    static CredentialsFile of(Host host) {
        return new CredentialsFile(
                host.variable("AWS_SHARED_CREDENTIALS_FILE")
                        .map(host::absolute)
                        .orElse(host.home().resolve(".aws/credentials")),
                host.variable("AWS_CONFIG_FILE")
                        .map(host::absolute)
                        .orElse(host.home().resolve(".aws/config")),
                host.variable("AWS_PROFILE"));
    }

    String profile() {
        return named.orElse("default");
    }

    /** Empty if there is no such profile. A credentials file that cannot be read is a failure. */
    Optional<AwsCredentialsProvider> provider() {
        var profiles = new HashMap<String, Map<String, String>>();
        // A server never reads the config file, so a fault in that must not cost what the other file has.
        Attempt<Map<String, Map<String, String>>> configured = Attempt.of(() -> read(config));
        configured.value().orElse(Map.of()).forEach((section, entries) -> {
            if (section.matches("default|profile\\s.*")) {
                profiles.computeIfAbsent(section.replaceFirst("^profile\\s+", ""), _ -> new HashMap<>())
                        .putAll(entries);
            }
        });
        read(path).forEach((name, entries) -> {
            Map<String, String> merged = profiles.computeIfAbsent(name, _ -> new HashMap<>());
            if (entries.containsKey("aws_access_key_id")) {
                merged.keySet().removeAll(Set.of("credential_process", "aws_session_token"));
            }
            merged.putAll(entries);
        });
        if (named.isPresent() && !profiles.containsKey(profile())) {
            var _ = configured.orThrow();
        }
        return Optional.ofNullable(profiles.get(profile())).map(entries -> {
            var keys = new S3Settings.Keys(
                    new Secret(entries.getOrDefault("aws_access_key_id", "")),
                    new Secret(entries.getOrDefault("aws_secret_access_key", "")),
                    new Secret(entries.getOrDefault("aws_session_token", "")));
            boolean indirect = entries.containsKey("credential_process") || entries.containsKey("role_arn");
            return keys.areGiven() && !indirect ? Credentials.fixed(keys) : bySdk(profiles);
        });
    }

    private static Map<String, Map<String, String>> read(Path file) {
        try {
            return SmallFiles.readIfPresent(file)
                    .map(content -> Ini.parse(new String(content, UTF_8)))
                    .orElse(Map.of());
        } catch (Failure e) {
            throw Failure.of(
                    "the S3 credentials file " + file + " cannot be used (" + e.problem() + ")",
                    "correct it, or give --s3-access-key and --s3-secret-key",
                    e);
        }
    }

    /** The SDK runs a process or assumes a role. It takes profiles only as text, in its own spelling. */
    private AwsCredentialsProvider bySdk(Map<String, Map<String, String>> profiles) {
        var text = new StringBuilder();
        profiles.forEach((name, entries) -> {
            if (name.matches("[\\w/.%@:+-]+")) {
                text.append("[" + name + "]\n");
                entries.forEach((key, value) -> {
                    if (key.matches("\\w+") && !value.isBlank()) {
                        text.append(key + " = " + value.replace('\n', ' ') + "\n");
                    }
                });
            }
        });
        return ProfileCredentialsProvider.builder()
                .profileFile(ProfileFile.builder()
                        .type(ProfileFile.Type.CREDENTIALS)
                        .content(text.toString())
                        .build())
                .profileName(profile())
                .build();
    }
}
