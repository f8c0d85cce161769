package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.store.Stores;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Reads stored copies in full. It needs neither etcd nor the API server. */
public final class Verify {
    /**
     * What was found.
     *
     * @param missing names that match no copy
     * @param unlisted stores that could not be listed
     */
    public record Result(List<Verification> copies, List<Failure> missing, List<Failure> unlisted) {}

    private final Stores stores;
    private final Listing listing;
    private final CopyChecker checker;
    private final Reporter reporter;

    public Verify(Stores stores, Listing listing, CopyChecker checker, Reporter reporter) {
        this.stores = stores;
        this.listing = listing;
        this.checker = checker;
        this.reporter = reporter;
    }

    /**
     * Verifies the named copies, or all of them.
     *
     * @param each told of each copy as soon as it is done
     */
    public Result run(List<String> arguments, Catalog.Filter filter, Consumer<Verification> each) {
        List<SnapshotOperand> operands = SnapshotOperand.parseAll(arguments, stores);
        Catalog catalog = listing.run(filter);
        var missing = new ArrayList<Failure>();
        var verified = new ArrayList<Verification>();
        for (Copy copy : operands.isEmpty()
                ? catalog.copies()
                : SnapshotOperand.pick(operands, catalog.copies(), missing::add)) {
            Verification verification = checker.verify(copy);
            if (verification instanceof Verification.Unreadable && operands.isEmpty() && wasPruned(copy)) {
                continue;
            }
            verified.add(verification);
            each.accept(verification);
            if (verification instanceof Verification.Good good) {
                checker.warnOfToken(good);
            }
        }
        return new Result(verified, missing, catalog.unlisted());
    }

    private boolean wasPruned(Copy copy) {
        return !reporter.attempt(
                        "a second look for " + copy.name(),
                        () -> stores.holding(copy).holds(copy.name()))
                .orElse(true);
    }
}
