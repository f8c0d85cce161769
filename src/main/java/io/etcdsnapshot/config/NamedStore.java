package io.etcdsnapshot.config;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.retention.KeepRule;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.StoreFormat;
import io.etcdsnapshot.store.azure.AzureSettings;
import io.etcdsnapshot.store.blob.LinkLimits;
import io.etcdsnapshot.store.s3.S3Settings;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;

/**
 * A store from the config's {@code stores}.
 *
 * @param given its keys as they were set, with secrets masked
 */
public record NamedStore(
        StoreId id,
        Place place,
        StoreFormat terms,
        Keeping keeping,
        boolean takesJournal,
        SequencedMap<String, Setting> given) {
    public sealed interface Place {}

    public record InDirectory(Path path, Headroom headroom, LinkLimits limits) implements Place {}

    public record InBucket(S3Settings settings) implements Place {}

    public record InAzure(AzureSettings settings) implements Place {}

    /** A mistake in its settings fails this store, and no other. */
    public record Unusable(Failure mistake) implements Place {}

    /**
     * Its own retention.
     *
     * @param afterEachSave whether the count was given as {@code s3-retention}
     */
    public record Keeping(Optional<Integer> count, List<KeepRule> rules, Policy.Scope scope, boolean afterEachSave) {
        public static final Keeping NOT_SET = new Keeping(Optional.empty(), List.of(), Policy.Scope.CLUSTER, false);

        boolean isSet() {
            return count.isPresent() || !rules.isEmpty();
        }
    }

    public static NamedStore unusable(StoreId id, Failure mistake) {
        // It is no usage error, which would end the whole command.
        return new NamedStore(
                id,
                new Unusable(Failure.of(mistake.sentence(), mistake)),
                StoreFormat.USUAL,
                Keeping.NOT_SET,
                true,
                new LinkedHashMap<>());
    }
}
