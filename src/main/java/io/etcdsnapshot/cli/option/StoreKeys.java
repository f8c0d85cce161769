package io.etcdsnapshot.cli.option;

import static java.util.Objects.requireNonNull;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.config.NamedStore;
import io.etcdsnapshot.config.Resolver;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.ServerConfig;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.StoreFormat;
import io.etcdsnapshot.store.blob.LinkLimits;
import io.etcdsnapshot.store.s3.Bucket;
import io.etcdsnapshot.store.s3.S3Settings;
import io.etcdsnapshot.text.Setting;
import io.etcdsnapshot.text.Spelling;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The keys of one named store. They are flags' names, but no flag, variable or other store has a say in them. */
public final class StoreKeys {
    private enum Compression {
        ZSTD,
        ZIP,
        NONE
    }

    @Option(names = {"--dir", "--etcd-snapshot-dir"})
    private Optional<String> dir = Optional.empty();

    @Option(names = "--min-free-space", converter = SnapshotOptions.Size.class)
    private Optional<Long> minFreeSpace = Optional.empty();

    @Option(names = "--compression", paramLabel = "zstd|zip|none")
    private Optional<Compression> compression = Optional.empty();

    @Option(names = {"--snapshot-compress", "--etcd-snapshot-compress"})
    private boolean zip;

    @Option(names = {"--snapshot-retention", "--etcd-snapshot-retention"})
    private Optional<Integer> count = Optional.empty();

    @Option(names = {"--s3-retention", "--etcd-s3-retention"})
    private Optional<Integer> countAfterEachSave = Optional.empty();

    @Option(
            names = {"--s3-retention-scope", "--etcd-s3-retention-scope"},
            paramLabel = "cluster|node")
    private Optional<Policy.Scope> scope = Optional.empty();

    @Option(names = "--plain")
    private boolean plain;

    @Option(names = "--no-journal")
    private boolean noJournal;

    /** It comes along when a server's S3 settings are copied. */
    @Option(names = {"--s3", "--etcd-s3"})
    private boolean s3;

    @Mixin
    private final LinkOptions link = new LinkOptions();

    @Mixin
    private final BucketOptions bucket = new BucketOptions();

    @Mixin
    private final AzureKeys azure = new AzureKeys();

    @Mixin
    private final NewObjectOptions newObjects = new NewObjectOptions();

    @Mixin
    private final ProtectionOptions protection = new ProtectionOptions();

    @Mixin
    private final KeepOptions keep = new KeepOptions();

    private final List<OptionInfo> all;
    private final Options options;
    private final ServerConfig section;
    private final Host host;

    StoreKeys(ServerConfig section, Host host) {
        this.section = section;
        this.host = host;
        this.all = OptionInfo.allOf(CommandSpec.forAnnotatedObject(this));
        var noVariables =
                new Host(Map.of(), host.root(), host.workingDirectory(), host.home(), host.superuser(), host.clock());
        this.options = new Options(
                all, EnumSet.allOf(Concern.class), new Resolver(Map.of(), Distro.ETCD, section, noVariables), host);
    }

    /** Whether a store could have such a key. */
    boolean knows(String key) {
        return known().contains(key);
    }

    private List<String> known() {
        return all.stream().flatMap(option -> option.names().stream()).toList();
    }

    /** Its directory, whatever else is wrong with it. */
    Optional<Setting> dir() {
        return options.setting(options.named("--dir"))
                .filter(given -> given.value().matches("/[^\\x00]*"));
    }

    /** Its bucket, whatever else is wrong with it. */
    Optional<Map.Entry<Bucket, String>> bucket() {
        return options.setting(options.named("--s3-bucket"))
                .map(given -> Map.entry(
                        options.fill(bucket)
                                .settings(LinkLimits.USUAL, new S3Settings.Writing("", "", ""))
                                .bucket(),
                        given.origin()));
    }

    /**
     * @param where the line of the store's name
     * @throws Failure at the first mistake
     */
    NamedStore read(StoreId id, String where, Reporter reporter) {
        options.secrets().forEach(reporter::conceal);
        section.origins().forEach(this::requireKnown);
        Stream.of(this, bucket, azure, link, newObjects, protection, keep).forEach(options::fill);

        var given = new LinkedHashMap<String, Setting>();
        all.forEach(option ->
                options.setting(option).ifPresent(setting -> given.put(option.name(), Options.shown(option, setting))));
        Optional<Integer> set = countAfterEachSave.or(() -> count);
        return new NamedStore(
                id,
                place(where, given, reporter),
                protection.terms(compression(given), plain, options, host),
                new NamedStore.Keeping(
                        set,
                        keep.rules(set, reporter),
                        scope.orElse(Policy.Scope.CLUSTER),
                        countAfterEachSave.isPresent()),
                !noJournal,
                given);
    }

    private void requireKnown(String key, String origin) {
        if (key.endsWith("s3-config-secret")) {
            throw Failure.of(
                    origin + ": a named store cannot take its settings from a Secret", "write them in the file");
        } else if (!knows(key) && !key.equals("<<")) {
            // A secret may have run into its key.
            String word = key.replaceFirst("(?s)[^-\\w].*", "");
            throw Failure.of(
                    origin + ": a store has no key \"" + word + "\"",
                    Spelling.nearest(word, known())
                            .map("the nearest is "::concat)
                            .orElse("the manual's page on stores lists the keys"));
        }
    }

    private NamedStore.Place place(String where, Map<String, Setting> given, Reporter reporter) {
        if (dir.isEmpty() && given.keySet().stream().noneMatch(key -> key.startsWith("azure-"))) {
            return inBucket(where, given, reporter);
        }
        given.forEach((key, setting) -> {
            boolean ofBucket = key.startsWith("s3-") && !key.matches("s3-(retention.*|timeout)");
            if (ofBucket || (dir.isPresent() && key.startsWith("azure-"))) {
                throw Failure.of(
                        setting.origin() + ": " + key + " is for " + (ofBucket ? "a bucket" : "Azure")
                                + ", and this store " + (dir.isPresent() ? "has a dir" : "is in Azure"),
                        dir.isEmpty() && key.startsWith("s3-lock")
                                ? "this tool sets no locks there, so take it out and give the container an immutability policy"
                                : "take one of them out");
            }
        });
        return dir.isPresent()
                ? directory(dir.get(), given)
                : new NamedStore.InAzure(azure.settings(
                        link.limits(),
                        key -> given.containsKey(key) ? given.get(key).origin() : where,
                        reporter));
    }

    private NamedStore.Place directory(String path, Map<String, Setting> given) {
        if (dir().isEmpty()) {
            throw Failure.of(requireNonNull(given.get("dir")).origin() + ": dir takes an absolute path");
        }
        return new NamedStore.InDirectory(host.absolute(path), new Headroom(minFreeSpace), link.limits());
    }

    private NamedStore.Place inBucket(String where, Map<String, Setting> given, Reporter reporter) {
        S3Settings settings =
                bucket.settings(link.limits(), protection.addedTo(newObjects.writing(), options, reporter));
        if (settings.bucket().name().isEmpty()) {
            throw Failure.of(where + ": the store has neither a dir nor an s3-bucket nor an azure-container");
        } else if (given.containsKey("s3") && !s3) {
            throw Failure.of(
                    given.get("s3").origin() + ": a named store cannot be turned off",
                    "take it out of the file, or choose the others with --store");
        }
        return new NamedStore.InBucket(settings);
    }

    private StoreFormat.Compression compression(Map<String, Setting> given) {
        Setting older = given.get("snapshot-compress");
        if (older != null && compression.isPresent()) {
            throw Failure.of(
                    older.origin() + ": snapshot-compress and compression say the same thing", "keep only compression");
        }
        return switch (compression.orElse(
                older == null ? Compression.ZSTD : zip ? Compression.ZIP : Compression.NONE)) {
            case ZSTD -> StoreFormat.Compression.ZSTD;
            case ZIP -> StoreFormat.Compression.ZIP;
            case NONE -> StoreFormat.Compression.NONE;
        };
    }
}
