package io.etcdsnapshot.store.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.SmallFiles;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.profiles.ProfileFile;

/** The shared credentials file, and the profile in it that the environment chooses. */
record CredentialsFile(Path path, String profile) {

    static CredentialsFile of(Host host) {
        return new CredentialsFile(
                host.variable("AWS_SHARED_CREDENTIALS_FILE")
                        .map(host::absolute)
                        .orElse(host.home().resolve(".aws/credentials")),
                host.variable("AWS_PROFILE").orElse("default"));
    }

    /** Empty if there is no such file or profile. A file that cannot be read is a failure. */
    Optional<AwsCredentialsProvider> provider() {
        Map<String, Map<String, String>> profiles = read();
        return Optional.ofNullable(profiles.get(profile)).map(entries -> {
            var keys = new S3Settings.Keys(
                    new Secret(entries.getOrDefault("aws_access_key_id", "")),
                    new Secret(entries.getOrDefault("aws_secret_access_key", "")),
                    new Secret(entries.getOrDefault("aws_session_token", "")));
            boolean indirect = entries.containsKey("credential_process") || entries.containsKey("role_arn");
            return keys.areGiven() && !indirect ? Credentials.fixed(keys) : bySdk(profiles);
        });
    }

    private Map<String, Map<String, String>> read() {
        try {
            return SmallFiles.readIfPresent(path)
                    .map(content -> Ini.parse(new String(content, UTF_8)))
                    .orElse(Map.of());
        } catch (Failure e) {
            throw Failure.of(
                    "the S3 credentials file " + path + " cannot be used (" + e.problem() + ")",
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
                .profileName(profile)
                .build();
    }
}
