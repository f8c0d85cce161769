package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.cli.flag.Affects;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.store.StoreFormat;
import io.etcdsnapshot.store.s3.S3Settings;
import io.etcdsnapshot.text.Setting;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Whether S3 is used, and how. The options of the mixins within are read only when it is. */
public final class S3Options {
    @Option(
            names = {"--s3", "--etcd-s3"},
            description = "Use S3 as well as the disk. No other flag turns it on.")
    private boolean on;

    @Mixin
    private final BucketOptions bucket = new BucketOptions();

    @Option(
            names = {"--s3-config-secret", "--etcd-s3-config-secret"},
            paramLabel = "NAME",
            description = "Take the S3 options from this Secret in kube-system.")
    private Optional<String> secret = Optional.empty();

    @Mixin
    private final LinkOptions link = new LinkOptions();

    @Option(
            names = {"--s3-retention", "--etcd-s3-retention"},
            paramLabel = "N",
            description =
                    "How many objects pruning keeps; --snapshot-retention when absent. If set, save prunes S3 too.")
    @Affects(Concern.RETENTION)
    Optional<Integer> retention = Optional.empty();

    @Option(
            names = {"--s3-retention-scope", "--etcd-s3-retention-scope"},
            paramLabel = "cluster|node",
            defaultValue = "cluster",
            description = "Whether all nodes share the count, or each has its own.")
    @Affects(Concern.RETENTION)
    Optional<Policy.Scope> retentionScope = Optional.empty();

    @Mixin
    private final NewObjectOptions newObjects = new NewObjectOptions();

    @Mixin
    private final ProtectionOptions protection = new ProtectionOptions();

    /** Empty if S3 is off. */
    Optional<Settings.S3> settings(Options options, Host host, Reporter reporter) {
        options.fill(link);
        if (!on) {
            reporter.attempt("the unused S3 options", () -> ignored(options))
                    .flatMap(event -> event)
                    .ifPresent(reporter::warn);
            return Optional.empty();
        }
        S3Settings settings = options.fill(bucket)
                .settings(
                        link.limits(),
                        options.fill(protection)
                                .addedTo(options.fill(newObjects).writing(), options, reporter));
        StoreFormat terms = protection.terms(StoreFormat.Compression.AS_ON_DISK, true, options, host);
        if (secret.isEmpty()) {
            return Optional.of(new Settings.S3(settings, Optional.empty(), terms));
        }
        Optional<OptionInfo> beside = options.declaredBy(bucket).stream()
                .filter(options::differsFromDefault)
                .findFirst()
                .or(() -> link.hasOtherTotalThanAServer()
                        ? Optional.of(options.named("--s3-timeout"))
                        : Optional.empty());
        beside.ifPresent(option -> reporter.warn(
                "Ignoring the S3 config Secret " + secret.get() + ", because " + option.spelling() + " is set too ("
                        + options.setting(option).orElseThrow().origin() + ")."));
        return Optional.of(new Settings.S3(settings, beside.isEmpty() ? secret : Optional.empty(), terms));
    }

    /** The first option that was given in vain. Turning S3 off in the same place, or a higher one, shows intent. */
    private Optional<String> ignored(Options options) {
        Optional<Setting> off = options.setting(options.named("--s3"));
        Optional<Setting> encryption =
                options.setting(options.named("--encrypt-to")).filter(given -> given.onCommandLine() || off.isEmpty());
        if (encryption.isPresent() && off.filter(Setting::onCommandLine).isEmpty()) {
            return Optional.of(
                    "--encrypt-to (" + encryption.get().origin()
                            + ") encrypts nothing, because it applies only to the s3 store, which is off. Give each named store an encrypt-to of its own.");
        }
        return givenInVain(options);
    }

    Optional<String> givenInVain(Options options) {
        Optional<Setting> off = options.setting(options.named("--s3"));
        if (off.filter(Setting::onCommandLine).isPresent()) {
            return Optional.empty();
        }
        return Stream.of(bucket, this, link, newObjects, protection)
                .flatMap(mixin -> options.declaredBy(mixin).stream())
                .flatMap(option -> options
                        .outsideEnvironment(option)
                        .filter(given -> given.onCommandLine() || off.isEmpty())
                        .filter(given ->
                                !given.value().isEmpty() && !given.value().equals(option.byDefault()))
                        .map(given -> "S3 is off, although " + option.spelling() + " is set (" + given.origin()
                                + "). Add --s3 to use it, or --s3=false to do without this warning.")
                        .stream())
                .findFirst();
    }
}
