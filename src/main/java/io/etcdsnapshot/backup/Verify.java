package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.Copy;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Reads stored copies in full. It needs neither etcd nor the API server. */
public final class Verify {
    /**
     * What was found.
     *
     * @param inspections one for each copy
     * @param missing names that match no copy
     * @param unlisted stores that could not be listed
     */
    public record Result(List<Verification> inspections, List<Failure> missing, Collection<Failure> unlisted) {}

    /**
     * Inspects the named copies, or all of them.
     *
     * @param each told of each copy as soon as it is done
     */
    public static Result run(
            Resources resources, List<String> arguments, Catalog.Filter filter, Consumer<Verification> each) {
        List<SnapshotOperand> choices = arguments.stream()
                .map(argument -> SnapshotOperand.of(argument, resources))
                .distinct()
                .toList();
        Catalog catalog = Catalog.read(resources, filter);
        var missing = new ArrayList<Failure>();
        var inspections = new ArrayList<Verification>();
        for (Copy snapshot :
                choices.isEmpty() ? catalog.snapshots() : Catalog.pick(choices, catalog.snapshots(), missing::add)) {
            inspect(resources, snapshot, choices.isEmpty()).ifPresent(inspection -> {
                inspections.add(inspection);
                each.accept(inspection);
                if (inspection instanceof Verification.Sound sound) {
                    sound.warnOfToken(resources);
                }
            });
        }
        return new Result(inspections, missing, catalog.failures().values());
    }

    /** @param mayBePruned whether a copy that has gone since the listing is passed over */
    private static Optional<Verification> inspect(Resources resources, Copy snapshot, boolean mayBePruned) {
        try {
            return Optional.of(Verification.of(resources, snapshot, OutputStream.nullOutputStream(), "Verifying"));
        } catch (Failure e) {
            boolean gone = mayBePruned
                    && !Attempt.of(() -> resources.store(snapshot.storage()).holds(snapshot.name()))
                            .value()
                            .orElse(true);
            return gone ? Optional.empty() : Optional.of(new Verification.Bad(snapshot, e.sentence(), false));
        }
    }

    private Verify() {}
}
