package io.etcdsnapshot.store.s3;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.os.Host;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.profiles.ProfileFile;

/**
 * The first source that yields keys, in the order in which a server tries them. Later sources are never touched,
 * so with static keys no metadata service is asked.
 */
record Credentials(String source, AwsCredentialsProvider provider) {

    static Credentials find(S3Settings.Keys keys, Host host, Reporter reporter) {
        if (keys.areGiven()) {
            return new Credentials("the access key", StaticCredentialsProvider.create(of(keys)));
        }
        Path file = host.variable("AWS_SHARED_CREDENTIALS_FILE")
                .map(host::absolute)
                .orElse(host.home().resolve(".aws/credentials"));
        return attempt(
                        "the keys in " + file,
                        () -> profile(file, host.variable("AWS_PROFILE").orElse("default")),
                        reporter)
                .or(() -> attempt("the web identity", WebIdentityTokenFileCredentialsProvider::create, reporter))
                .or(() -> attempt("the container's role", ContainerCredentialsProvider::create, reporter))
                .or(() -> attempt("the instance's role", InstanceProfileCredentialsProvider::create, reporter))
                .orElseGet(() -> new Credentials("nowhere", AnonymousCredentialsProvider.create()));
    }

    boolean isAnonymous() {
        return provider instanceof AnonymousCredentialsProvider;
    }

    private static AwsCredentials of(S3Settings.Keys keys) {
        return keys.sessionToken().reveal().isEmpty()
                ? AwsBasicCredentials.create(
                        keys.access().reveal(), keys.secret().reveal())
                : AwsSessionCredentials.create(
                        keys.access().reveal(),
                        keys.secret().reveal(),
                        keys.sessionToken().reveal());
    }

    private static AwsCredentialsProvider profile(Path file, String name) {
        return ProfileCredentialsProvider.builder()
                .profileFile(ProfileFile.builder()
                        .type(ProfileFile.Type.CREDENTIALS)
                        .content(file)
                        .build())
                .profileName(name)
                .build();
    }

    private static Optional<Credentials> attempt(
            String source, Supplier<AwsCredentialsProvider> candidate, Reporter reporter) {
        try {
            AwsCredentialsProvider provider = candidate.get();
            AwsCredentials keys = provider.resolveCredentials();
            reporter.conceal(new Secret(keys.accessKeyId()));
            reporter.conceal(new Secret(keys.secretAccessKey()));
            if (keys instanceof AwsSessionCredentials session) {
                reporter.conceal(new Secret(session.sessionToken()));
            }
            return Optional.of(new Credentials(source, provider));
        } catch (RuntimeException e) {
            Interrupted.check();
            // Only the type is logged: a parser's message may quote a line of keys.
            reporter.debug(
                    "No S3 credentials from " + source + " (" + e.getClass().getSimpleName() + ")");
            return Optional.empty();
        }
    }
}
