package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.backup.Settings;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Log;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.store.s3.Bucket;
import io.etcdsnapshot.store.s3.S3Settings;
import io.etcdsnapshot.text.GoValues;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The S3 flags. */
public final class S3Options {
    /** The options that a config Secret can be combined with. */
    private static final Set<Flag> BESIDE_A_SECRET = EnumSet.of(
            Flag.S3,
            Flag.S3_CONFIG_SECRET,
            Flag.S3_RETENTION,
            Flag.S3_RETENTION_SCOPE,
            Flag.S3_SSE,
            Flag.S3_SSE_KMS_KEY_ID,
            Flag.S3_STORAGE_CLASS);

    /** Empty if S3 is off. */
    public static Optional<Settings.S3> read(Options options, Log log) {
        Duration timeout = options.duration(Flag.S3_TIMEOUT);
        if (!options.isOn(Flag.S3)) {
            return Optional.empty();
        }
        var bucket = new Bucket(
                options.value(Flag.S3_ENDPOINT).orElse(S3Settings.DEFAULT_ENDPOINT),
                options.text(Flag.S3_ENDPOINT_CA),
                options.isOn(Flag.S3_SKIP_SSL_VERIFY),
                options.text(Flag.S3_BUCKET),
                options.text(Flag.S3_BUCKET_LOOKUP_TYPE),
                options.text(Flag.S3_REGION),
                options.text(Flag.S3_FOLDER),
                options.isOn(Flag.S3_INSECURE));
        Function<Flag, Secret> secret = flag -> new Secret(options.text(flag));
        var keys = new S3Settings.Keys(
                secret.apply(Flag.S3_ACCESS_KEY),
                secret.apply(Flag.S3_SECRET_KEY),
                secret.apply(Flag.S3_SESSION_TOKEN));
        var settings = new S3Settings(bucket, keys, secret.apply(Flag.S3_PROXY), timeout, writing(options));
        return Optional.of(new Settings.S3(
                settings, options.value(Flag.S3_CONFIG_SECRET).filter(name -> standsAlone(options, name, log))));
    }

    private static S3Settings.Writing writing(Options options) {
        String keyId = headerValue(options, Flag.S3_SSE_KMS_KEY_ID);
        String encryption = options.choice(Flag.S3_SSE).orElse(keyId.isEmpty() ? "" : "aws:kms");
        if (!keyId.isEmpty() && !encryption.startsWith("aws:kms")) {
            throw Failure.usage("--s3-sse-kms-key-id goes with --s3-sse aws:kms, not " + encryption);
        }
        return new S3Settings.Writing(
                encryption, keyId, headerValue(options, Flag.S3_STORAGE_CLASS).toUpperCase(Locale.ROOT));
    }

    private static String headerValue(Options options, Flag flag) {
        return options.parsed(
                        flag,
                        text -> Optional.of(text).filter(_ -> text.matches("\\p{Graph}*")),
                        "one word of plain ASCII")
                .orElse("");
    }

    /** As for a server, the Secret is all or nothing. */
    private static boolean standsAlone(Options options, String secret, Log log) {
        Optional<Flag> other = Stream.of(Flag.values())
                .filter(flag -> flag.group() == Flag.Group.S3
                        && !BESIDE_A_SECRET.contains(flag)
                        && differsFromDefault(options, flag))
                .findFirst();
        other.ifPresent(flag -> log.warn("Ignoring the S3 config Secret " + secret + ", because " + flag.spelling()
                + " is set too (" + options.setting(flag).orElseThrow().origin() + ")."));
        return other.isEmpty();
    }

    private static boolean differsFromDefault(Options options, Flag flag) {
        if (flag == Flag.S3_TIMEOUT) {
            return !GoValues.duration(flag.byDefault()).equals(Optional.of(options.duration(flag)));
        }
        return flag.isSwitch() ? options.isOn(flag) : !options.text(flag).equals(flag.byDefault());
    }

    private S3Options() {}
}
