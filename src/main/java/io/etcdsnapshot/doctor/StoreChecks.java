package io.etcdsnapshot.doctor;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.os.Inodes;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.StoreFormat;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Can each store take a snapshot? */
public record StoreChecks(Stores stores, Headroom headroom, Supplier<Optional<KeyBundle>> keys) {
    /** Enough for a snapshot, the small files that go with it, and the directories of a first save. */
    private static final int INODES_NEEDED = 8;

    Finding directory() {
        return Finding.attempt("directory", check -> {
            int count = stores.local().list().size();
            Path directory = stores.local().directory();
            return Files.isWritable(nearestExisting())
                    ? Finding.ok(check, directory + " is writable and holds " + Text.count(count, "snapshot"))
                    : Finding.fail(check, directory + " is not writable; run this command with sudo, or remount it");
        });
    }

    Finding space(Optional<Long> databaseSize) {
        return Finding.attempt("free-space", check -> {
            Path directory = nearestExisting();
            headroom.require(directory, databaseSize.orElse(1L));
            long inodes = Inodes.freeIn(directory).orElse(Long.MAX_VALUE);
            if (inodes < INODES_NEEDED) {
                return Finding.fail(
                        check,
                        "the disk of " + directory + " has " + Text.count(inodes, "free inode")
                                + ", too few for a save; delete files that you do not need (`df -i` shows the count), or use another disk");
            }
            String free = Text.bytes(directory.toFile().getUsableSpace()) + " is free";
            return Finding.ok(
                    check,
                    free
                            + databaseSize
                                    .map(size -> ", and a snapshot needs " + Text.bytes(size))
                                    .orElse(", but the database's size is unknown"));
        });
    }

    /** The default directory is made by the first save. */
    private Path nearestExisting() {
        return Trees.nearest(stores.local().directory());
    }

    List<Finding> remote() {
        if (stores.remote().isEmpty()) {
            return List.of(Finding.skip("s3", "S3 is off"));
        }
        return Task.map(
                        stores.remote(),
                        stores.remote().size(),
                        store -> Stream.concat(rights(store).stream(), protection(store).stream()))
                .stream()
                .flatMap(findings -> findings)
                .toList();
    }

    private List<Finding> protection(Store store) {
        StoreFormat terms = stores.formatOf(store);
        var findings = new ArrayList<Finding>();
        terms.recipients()
                .ifPresent(recipients -> findings.add(Finding.attempt(
                        store.id() + "-encryption",
                        check -> Finding.ok(
                                check,
                                "copies are encrypted to "
                                        + String.join(" and ", recipients.get().keys())))));
        terms.doubtAbout(store.id())
                .ifPresent(doubt -> findings.add(Finding.warn(store.id() + "-encryption", "t" + doubt.substring(1))));
        if (terms.includesKeys()) {
            keys(store.id() + "-keys", terms.keys() == StoreFormat.Keys.REQUIRED)
                    .ifPresent(findings::add);
        }
        return findings;
    }

    private Optional<Finding> keys(String check, boolean required) {
        return switch (Attempt.of(keys)) {
            case Attempt.Failed<Optional<KeyBundle>>(var cause) ->
                Optional.of(
                        required
                                ? Finding.fail(check, cause.sentence())
                                : Finding.warn(check, "copies go without the node's keys: " + cause.sentence()));
            case Attempt.Succeeded<Optional<KeyBundle>>(var found)
            when found.isPresent() ->
                Optional.of(Finding.ok(
                        check,
                        "each copy comes with "
                                + Text.some(List.copyOf(found.get().files().keySet()))));
            case Attempt.Succeeded<Optional<KeyBundle>> _ ->
                required
                        ? Optional.of(Finding.warn(
                                check, "a plain etcd has no server token or PKI to include; take include-keys out"))
                        : Optional.empty();
        };
    }

    private List<Finding> rights(Store store) {
        Set<Blobs.Right> needed = EnumSet.allOf(Blobs.Right.class);
        if (stores.formatOf(store).appendOnly()) {
            needed.remove(Blobs.Right.DELETE);
        }
        try {
            Map<Blobs.Right, Failure> lacking = store.lackingRights(needed);
            var findings = new ArrayList<Finding>();
            for (Blobs.Right right : needed) {
                String check = store.id() + "-" + right.name().toLowerCase(Locale.ROOT);
                Failure failure = lacking.get(right);
                findings.add(
                        failure == null
                                ? Finding.ok(check, "allowed in " + store.prefix())
                                : Finding.fail(check, failure.sentence()));
            }
            return findings;
        } catch (Failure e) {
            return List.of(Finding.fail(store.id().text(), e.sentence()));
        }
    }
}
