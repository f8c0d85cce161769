package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.database.KeySpace;
import io.etcdsnapshot.kube.object.Bootstrap;
import io.etcdsnapshot.kube.object.EncryptionConfig;
import io.etcdsnapshot.kube.object.Kinds;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.kube.object.ObjectReader;
import io.etcdsnapshot.snapshot.TokenHash;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/** What a snapshot holds that only a token or a key opens, and its Secrets, which a key may be needed for. */
final class SealedValues {
    private static final Key BOOTSTRAP = Key.of(Bootstrap.PREFIX);
    private static final Kinds KINDS = new Kinds(_ -> {});
    private static final String SECRETS = "secrets";
    /** Enough for a message. */
    private static final int MOST_SORTS = 16;

    /**
     * The values that fit a config in one way.
     *
     * @param sorts such as "Secrets that are not encrypted"
     */
    record Tally(SortedSet<String> sorts, long count, Key example) {}

    private final KeySpace keys;
    private final KeyPrefix prefix;

    SealedValues(Database snapshot) {
        this.keys = KeySpace.ofValues(
                snapshot,
                entry -> EncryptionConfig.Mark.isOn(entry)
                        || entry.key().startsWith(BOOTSTRAP)
                        || KeyPrefix.isLandmark(entry.key())
                        || entry.key().toString().contains(SECRETS + "/"));
        this.prefix = KeyPrefix.in(keys).orElse(KeyPrefix.USUAL);
    }

    Optional<Bootstrap> open(Secret token) {
        return keys.find(Key.of(Bootstrap.PREFIX + TokenHash.of(token)))
                .flatMap(entry -> Bootstrap.open(entry.value(ObjectReader.LARGEST), token));
    }

    /** Tries every encrypted value and every Secret. Those that are plain and readable are left out. */
    Map<EncryptionConfig.Fit, Tally> tryWith(EncryptionConfig config) {
        var tallies = new EnumMap<EncryptionConfig.Fit, Tally>(EncryptionConfig.Fit.class);
        var rules = new HashMap<String, EncryptionConfig>();
        keys.forEach(entry -> {
            Optional<ObjectKey> object = ObjectKey.of(prefix, entry.key());
            boolean encrypted = EncryptionConfig.Mark.isOn(entry);
            String directory = object.map(ObjectKey::directory).orElse("values");
            if (directory.equals(SECRETS)
                    || (encrypted && prefix.pathOf(entry.key()).isPresent())) {
                // The API server's own notes are of no kind that a rule could name.
                EncryptionConfig rule = rules.computeIfAbsent(
                        directory,
                        _ -> object.map(KINDS::of).map(config::ruleFor).orElse(config));
                EncryptionConfig.Fit fit = rule.fit(entry.key().bytes(), entry.value(ObjectReader.LARGEST));
                if (encrypted || fit != EncryptionConfig.Fit.OPENS) {
                    tallies.put(
                            fit,
                            counted(
                                    entry,
                                    directory,
                                    tallies.getOrDefault(fit, new Tally(new TreeSet<>(), 0, entry.key()))));
                }
            }
        });
        return tallies;
    }

    private static Tally counted(Entry entry, String directory, Tally before) {
        EncryptionConfig.Mark mark = EncryptionConfig.Mark.of(entry);
        if (before.sorts().size() < MOST_SORTS) {
            before.sorts()
                    .add((directory.equals(SECRETS) ? "Secrets" : directory) + " that are "
                            + (mark.equals(EncryptionConfig.Mark.PLAIN)
                                    ? "not encrypted"
                                    : "encrypted with the " + mark.provider() + " key " + mark.key()));
        }
        return new Tally(before.sorts(), before.count() + 1, before.example());
    }
}
