package io.etcdsnapshot.backup;

import static java.util.stream.Collectors.toMap;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.records.SnapshotRecord;
import io.etcdsnapshot.retention.Retention;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.store.GrowingFile;
import io.etcdsnapshot.store.local.LocalStore;
import io.etcdsnapshot.store.s3.Bucket;
import io.etcdsnapshot.store.s3.S3Store;
import io.etcdsnapshot.store.s3.UploadNotes;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Sends local snapshots that the bucket lacks. */
public final class Uploads {
    /**
     * Uploads the named snapshots.
     *
     * @param arguments empty for all that retention would keep
     */
    public static Outcome run(Resources resources, List<String> arguments, Policy policy, boolean dryRun) {
        if (!resources.usesS3()) {
            throw Failure.usage("upload needs S3, which is off", "add --s3 and its options");
        }
        List<SnapshotOperand> choices = arguments.stream()
                .map(argument -> SnapshotOperand.of(argument, resources))
                .distinct()
                .toList();
        return LockedChange.change(resources, dryRun, ledger -> {
            List<Copy> local = resources.local().list();
            List<Copy> chosen = choices.isEmpty() ? local : Catalog.pick(choices, local, ledger::failed);
            switch (Attempt.of(() -> missing(
                    resources,
                    chosen,
                    choices.isEmpty() ? Optional.of(resources.completed(policy, Storage.S3)) : Optional.empty()))) {
                case Attempt.Failed<List<Copy>>(var failure) -> ledger.failed(Storage.S3, failure);
                case Attempt.Succeeded<List<Copy>>(var missing) -> send(resources, ledger, missing);
            }
        });
    }

    private static List<Copy> missing(Resources resources, List<Copy> chosen, Optional<Policy> policy) {
        List<Copy> stored = resources.s3().list();
        Map<String, Long> sizes = stored.stream().collect(toMap(Copy::name, Copy::size));
        var missing = new ArrayList<Copy>();
        for (Copy snapshot : chosen) {
            Long size = sizes.get(snapshot.name());
            if (size != null && size != snapshot.size()) {
                resources
                        .log()
                        .warn("The bucket has another " + snapshot.name()
                                + ", of a different size, which is left as it is; run `etcd-snapshot verify` on it.");
            } else if (size == null && policy.isPresent() && !resources.local().looksWhole(snapshot)) {
                resources.log().warn("Skipping " + snapshot.name() + ", which is not a whole snapshot.");
            } else if (size == null) {
                missing.add(snapshot);
            }
        }
        policy.ifPresent(retention -> dropSurplus(resources, retention, stored, missing));
        return missing;
    }

    /** Each series is weighed on its own, as the {@code prune} or the server that looks after it will weigh it. */
    private static void dropSurplus(Resources resources, Policy policy, List<Copy> stored, List<Copy> missing) {
        String ourEnding = "-" + Pattern.quote(resources.node().name()) + "-\\d+(\\.zip)?$";
        Set<String> series = new TreeSet<>(Set.of(policy.series()));
        missing.forEach(snapshot -> series.add(snapshot.name().replaceFirst(ourEnding, "")));
        for (String name : series) {
            for (Retention.Verdict verdict :
                    new Verdicts(resources, resources.s3(), policy.forSeries(name)).on(stored, missing)) {
                if (!verdict.keep() && missing.remove(verdict.snapshot())) {
                    resources
                            .log()
                            .info("Skipping " + verdict.snapshot().name() + ", which is " + verdict.reason() + ".");
                }
            }
        }
    }

    /** Newest first, since that is the one most missed if the store fails again. */
    private static void send(Resources resources, ChangeLog ledger, List<Copy> missing) {
        if (missing.isEmpty()) {
            resources.log().info("There is nothing to upload.");
        }
        for (Copy snapshot : missing.reversed()) {
            if (ledger.isDryRun()) {
                ledger.saved(new Copy(
                        Storage.S3,
                        snapshot.name(),
                        resources.s3().location(snapshot.name()),
                        snapshot.size(),
                        snapshot.created()));
            } else if (!ledger.hasFailed(Storage.S3)) {
                Attempt.failureOf(() -> send(resources, ledger, snapshot)).ifPresent(ledger::failed);
            }
        }
    }

    private static void send(Resources resources, ChangeLog ledger, Copy snapshot) {
        LocalStore local = resources.local();
        Verification.Sound sound =
                switch (Verification.of(resources, snapshot, OutputStream.nullOutputStream(), "Verifying")) {
                    case Verification.Sound good -> good;
                    case Verification.Bad bad ->
                        throw Failure.of(snapshot.name() + " was not uploaded, because " + bad.problem(), "delete it");
                };
        String tokenHash = sound.likelyTokenHash(resources.tokenHash());
        Map<String, String> metadata = local.metadata(snapshot);
        GrowingFile file = GrowingFile.whole(local.path(snapshot.name()), snapshot.size());
        UploadNotes notes = resources.uploadNotes();
        notes.abortLeftovers(); // The new upload's note would replace that of a crashed one for the same name.
        finish(
                resources,
                ledger,
                snapshot.name(),
                metadata,
                tokenHash,
                () -> resources.s3().put(snapshot.name(), file, resources.origin(tokenHash), metadata, notes));
    }

    /** Waits for an upload, and books its record or its failure record. */
    static void finish(
            Resources resources,
            ChangeLog ledger,
            String name,
            Map<String, String> metadata,
            String tokenHash,
            Supplier<Copy> upload) {
        Optional<S3Store> store = Attempt.of(resources::s3).value();
        store.ifPresent(s3 -> resources.log().info("Uploading snapshot to " + s3.location(name)));
        // A store that could not even be set up has no location, and a server records its node as "s3".
        String node = store.isPresent() ? resources.node().name() : SnapshotRecord.S3;
        Optional<Bucket> bucket = store.map(S3Store::bucket)
                .or(() -> resources
                        .settings()
                        .s3()
                        .map(s3 -> s3.settings().bucket().withoutLogin()));
        switch (Attempt.of(upload)) {
            case Attempt.Succeeded<Copy>(var object) -> {
                ledger.saved(object);
                ledger.record(SnapshotRecord.of(object, node, bucket, metadata, tokenHash));
            }
            case Attempt.Failed<Copy>(var failure) -> {
                ledger.failed(Storage.S3, failure);
                ledger.record(SnapshotRecord.ofFailure(
                        name, node, store.map(s3 -> s3.location(name)).orElse(""), bucket, metadata, failure));
            }
        }
    }

    private Uploads() {}
}
