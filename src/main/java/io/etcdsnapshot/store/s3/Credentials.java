package io.etcdsnapshot.store.s3;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.store.blob.Transient;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;

/**
 * The first source that yields keys, in the order in which a server tries them. Later sources are never touched,
 * so with static keys no metadata service is asked.
 *
 * @param source where the keys are from or, if there are none, where they were looked for
 * @param secrets the keys as they were first given out
 */
record Credentials(String source, AwsCredentialsProvider provider, List<Secret> secrets) {

    static Credentials find(S3Settings.Keys keys, Host host, Reporter reporter) {
        keepTheSdkFromFiles();
        if (keys.areGiven()) {
            return new Credentials("the access key", fixed(keys), List.of());
        }
        var file = CredentialsFile.of(host);
        Optional<AwsCredentialsProvider> profile;
        try {
            profile = file.provider();
        } catch (Failure unreadable) {
            // A server passes over such a file too.
            reporter.debug(unreadable.sentence());
            return (file.named().isPresent() ? Optional.<Credentials>empty() : ofRole(reporter))
                    .orElseThrow(() -> unreadable);
        }
        String source = "the profile [" + file.profile() + "] of " + file.path() + " or " + file.config();
        Optional<Credentials> found = profile.flatMap(provider -> attempt(source, () -> provider, reporter));
        if (found.isEmpty() && file.named().isPresent()) {
            throw Failure.of(
                    "AWS_PROFILE names " + source + ", which "
                            + (profile.isEmpty() ? "does not exist" : "gave no credentials"),
                    "check it with `aws configure export-credentials`, or unset AWS_PROFILE");
        }
        return found.or(() -> ofRole(reporter))
                .orElseGet(() -> new Credentials(source, AnonymousCredentialsProvider.create(), List.of()));
    }

    /**
     * Every client of the SDK reads Amazon's two files as it is built, whatever keys it is given, and gives up at a line
     * that it cannot parse. The config file is left to it if possible, since a role may take its region from there.
     */
    private static void keepTheSdkFromFiles() {
        System.setProperty(ProfileFileSystemSetting.AWS_SHARED_CREDENTIALS_FILE.property(), "/dev/null");
        try {
            var _ = ProfileFile.defaultProfileFile();
        } catch (RuntimeException _) {
            System.setProperty(ProfileFileSystemSetting.AWS_CONFIG_FILE.property(), "/dev/null");
        }
    }

    /** A source that renews its keys may fail to, in words that must not be shown. */
    AwsCredentials resolve() {
        try {
            return provider.resolveCredentials();
        } catch (RuntimeException e) {
            Interrupted.check();
            throw Transient.Kind.UNREACHABLE.of(Failure.of(
                    source + " could not be renewed (" + e.getClass().getSimpleName() + ")", "check that source"));
        }
    }

    boolean isAnonymous() {
        return provider instanceof AnonymousCredentialsProvider;
    }

    static AwsCredentialsProvider fixed(S3Settings.Keys keys) {
        String access = keys.access().reveal();
        String secret = keys.secret().reveal();
        String token = keys.sessionToken().reveal();
        return StaticCredentialsProvider.create(
                token.isEmpty()
                        ? AwsBasicCredentials.create(access, secret)
                        : AwsSessionCredentials.create(access, secret, token));
    }

    private static Optional<Credentials> ofRole(Reporter reporter) {
        return attempt("the web identity", WebIdentityTokenFileCredentialsProvider::create, reporter)
                .or(() -> attempt("the container's role", ContainerCredentialsProvider::create, reporter))
                .or(() -> attempt("the instance's role", InstanceProfileCredentialsProvider::create, reporter));
    }

    private static Optional<Credentials> attempt(
            String source, Supplier<AwsCredentialsProvider> candidate, Reporter reporter) {
        try {
            AwsCredentialsProvider provider = candidate.get();
            AwsCredentials keys = provider.resolveCredentials();
            List<Secret> secrets = List.of(
                    new Secret(keys.accessKeyId()),
                    new Secret(keys.secretAccessKey()),
                    new Secret(keys instanceof AwsSessionCredentials session ? session.sessionToken() : ""));
            secrets.forEach(reporter::conceal);
            return Optional.of(new Credentials(source, provider, secrets));
        } catch (RuntimeException e) {
            Interrupted.check();
            // Only the type is logged: a parser's message may quote a line of keys.
            reporter.debug(
                    "No S3 credentials from " + source + " (" + e.getClass().getSimpleName() + ")");
            return Optional.empty();
        }
    }
}
