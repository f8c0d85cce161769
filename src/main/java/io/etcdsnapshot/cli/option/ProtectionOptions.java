package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.cli.flag.Affects;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.Conversions;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.format.Recipients;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.store.StoreFormat;
import io.etcdsnapshot.store.s3.S3Settings;
import io.etcdsnapshot.text.GoValues;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** What keeps one store's copies from being read or destroyed. As flags, they are those of the {@code s3} store. */
public final class ProtectionOptions {
    /** A lock in compliance mode cannot be taken back, so a slip of the finger must not last for ever. */
    private static final Duration LONGEST_LOCK = Duration.ofDays(3660);

    @Option(
            names = "--encrypt-to",
            paramLabel = "KEY",
            description =
                    "Encrypt the s3 store's copies to this age public key, or to those in this file. It can be repeated.")
    @Affects(Concern.NEW_OBJECTS)
    @Source(masked = Source.Masked.AGE_IDENTITY)
    private List<String> recipients = List.of();

    @Option(
            names = "--include-keys",
            description =
                    "With --encrypt-to, also store the server's token and config, or kubeadm's PKI, and fail without them. When absent, they are stored if they can be read; =false leaves them out.")
    @Affects(Concern.NEW_OBJECTS)
    private boolean includeKeys;

    @Option(
            names = "--s3-lock",
            paramLabel = "DURATION",
            converter = LockPeriod.class,
            description = "Put an Object Lock on each new object for so long, such as 30d.")
    @Affects(Concern.NEW_OBJECTS)
    private Optional<Duration> lock = Optional.empty();

    @Option(
            names = "--s3-lock-mode",
            paramLabel = "compliance|governance",
            defaultValue = "compliance",
            description = "Whether nobody can lift that lock, or only those who have the right to.")
    @Affects(Concern.NEW_OBJECTS)
    private Optional<S3Settings.Lock.Mode> mode = Optional.empty();

    @Option(names = "--append-only", description = "Never delete anything in the s3 store.")
    @Affects(Concern.APPEND_ONLY)
    private boolean appendOnly;

    /** @param mayBePlain whether it is meant if there is no encryption */
    StoreFormat terms(StoreFormat.Compression compression, boolean mayBePlain, Options options, Host host) {
        if (includeKeys && recipients.isEmpty()) {
            throw Failure.usage(
                    "include-keys (" + originOf("--include-keys", options) + ") is allowed only with encryption",
                    "add encrypt-to");
        }
        Optional<Supplier<Recipients>> encryption = options.setting(options.named("--encrypt-to"))
                .map(given -> new Lazy<>(() -> Recipients.of(given.items(), host)));
        boolean byDefault = encryption.isPresent()
                && options.setting(options.named("--include-keys")).isEmpty();
        StoreFormat.Keys keys = includeKeys
                ? StoreFormat.Keys.REQUIRED
                : byDefault ? StoreFormat.Keys.IF_AT_HAND : StoreFormat.Keys.LEFT_OUT;
        return new StoreFormat(compression, encryption, keys, appendOnly, encryption.isEmpty() && !mayBePlain);
    }

    /** The same, with our part in it. */
    S3Settings.Writing addedTo(S3Settings.Writing writing, Options options, Reporter reporter) {
        options.setting(options.named("--s3-lock"))
                .filter(given -> given.value().matches("\\d+m"))
                .ifPresent(given ->
                        reporter.warn("In s3-lock (" + given.origin() + "), m means minutes, so copies are locked for "
                                + Text.duration(lock.orElseThrow()) + " only. Write months as days, such as 90d."));
        if (mode.isPresent() && lock.isEmpty()) {
            throw Failure.usage(
                    "s3-lock-mode (" + originOf("--s3-lock-mode", options) + ") locks nothing by itself",
                    "add s3-lock, such as 30d");
        }
        return new S3Settings.Writing(
                writing.encryption(),
                writing.kmsKeyId(),
                writing.storageClass(),
                lock.map(period -> new S3Settings.Lock(mode.orElse(S3Settings.Lock.Mode.COMPLIANCE), period)));
    }

    private static String originOf(String spelling, Options options) {
        return options.setting(options.named(spelling)).orElseThrow().origin();
    }

    static final class LockPeriod implements Conversions.Converter<Duration> {
        @Override
        public Duration convert(String text) {
            return Conversions.require(
                    GoValues.duration(text)
                            .filter(period -> period.toSeconds() > 0 && period.compareTo(LONGEST_LOCK) <= 0),
                    "days or hours, such as 30d or 36h, up to " + LONGEST_LOCK.toDays() + "d");
        }
    }
}
