package io.etcdsnapshot.catalog;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.database.EtcdVersion;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.format.Wrapper;
import io.etcdsnapshot.kine.SqliteFiles;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.blob.Transient;
import io.etcdsnapshot.text.Text;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A copy, and what is known of it. This is the one place that decides whether a summary is to be trusted. The store is asked
 * when something is first needed, and each method throws {@link Failure} if it will not answer.
 */
public final class StoredCopy {
    public static final Comparator<StoredCopy> OLDEST_FIRST = comparing(StoredCopy::copy, Copy.OLDEST_FIRST);

    private final Store store;
    private final Copy copy;
    private final Optional<Catalog> catalog;
    private volatile @Nullable Attempt<Optional<Summary>> summary;
    private volatile @Nullable Attempt<Origin> marks;
    private volatile @Nullable Attempt<Boolean> looksWhole;
    private volatile @Nullable Failure obstacle;
    private volatile boolean pagesRead;
    private volatile boolean presumed;

    StoredCopy(Store store, Copy copy, Optional<Catalog> catalog) {
        this.store = store;
        this.copy = copy;
        this.catalog = catalog;
    }

    /** One that is compared with no other, and beside which nothing is written. */
    public static StoredCopy alone(Store store, Copy copy) {
        return new StoredCopy(store, copy, Optional.empty());
    }

    /** Asks each store about its copies side by side. A failure shows when the answer is used. */
    public static void askAbout(List<StoredCopy> copies) {
        copies.stream().collect(groupingBy(StoredCopy::store)).forEach((store, held) -> {
            var _ = Task.map(held, store.parallelism(), each -> Attempt.of(each::origin));
        });
    }

    public Store store() {
        return store;
    }

    public Copy copy() {
        return copy;
    }

    public SnapshotName name() {
        return copy.name();
    }

    public Instant created() {
        return copy.created();
    }

    /** Present if it can be read at random as it lies. */
    public Optional<Path> file() {
        return store.file(copy);
    }

    /** Present if it is a file in which k3s kept its data, and so has no summary. */
    public Optional<SqliteFiles> sqlite() {
        if (file().isEmpty() || !Format.of(name()).isPlain() || claimed().isPresent()) {
            return Optional.empty();
        }
        byte[] start = store.readRange(copy, 0, Wrapper.SQLITE.length());
        return Arrays.equals(start, Wrapper.SQLITE.getBytes(US_ASCII))
                ? file().map(SqliteFiles::new)
                : Optional.empty();
    }

    boolean isAlone() {
        return catalog.isEmpty();
    }

    /** The summary that lies beside it, even one that is garbled, or is of other bytes. */
    public Optional<Summary> claimed() {
        Attempt<Optional<Summary>> known = summary;
        if (known == null) {
            // One that was added says nothing against a file that has since been finished, or put right.
            known = Attempt.of(() -> catalog.map(all -> all.summaryOf(store, copy))
                    .orElseGet(() -> store.summary(copy))
                    .filter(found -> !found.addedLater() || found.describes(copy)));
            summary = known;
        }
        return known.orThrow();
    }

    /** Takes an index's word for what its summary says, which spares asking the store until the copy is read. */
    public synchronized void presume(Summary indexed) {
        if (summary == null && indexed.describes(copy)) {
            summary = new Attempt.Succeeded<>(Optional.of(indexed));
            looksWhole = new Attempt.Succeeded<>(true);
            presumed = true;
        }
    }

    /** The copy may have been stored again since it was indexed, and then an encrypted one has other bytes. */
    synchronized void presumeNothing() {
        if (presumed) {
            summary = null;
            presumed = false;
        }
    }

    /** Its summary, if that can be trusted. */
    public Optional<Summary> summary() {
        return claimed().filter(found -> found.describes(copy));
    }

    public Optional<Summary.State> state() {
        return summary().flatMap(Summary::state);
    }

    /** The copy's own account of who took it, with nothing guessed or borrowed. */
    public Origin marks() {
        return summary().map(Summary::origin).orElseGet(this::marksInStore);
    }

    private Origin marksInStore() {
        Attempt<Origin> known = marks;
        if (known == null) {
            known = Attempt.of(() -> store.origin(copy).orElse(Origin.UNKNOWN));
            marks = known;
        }
        return known.orThrow();
    }

    /** Who took it and of which cluster, by the best account that there is. */
    public Origin origin() {
        Origin own = summary()
                .filter(not(Summary::compared))
                .map(Summary::unsettledOrigin)
                .orElseGet(this::marks);
        if (isVague(own)) {
            own = twins().map(Summary::unsettledOrigin)
                    .filter(not(StoredCopy::isVague))
                    .findFirst()
                    .orElse(own);
        }
        if (!own.node().isEmpty()) {
            return own;
        }
        // Without our own name in it, nothing tells where the series ends and the node begins.
        return own.onNode(catalog.map(Catalog::node)
                .filter(node -> name().seriesOn(node).isPresent())
                .orElse(name().seriesAndNode()));
    }

    /** One whose store will not say is taken to bear no mark. Reading it will show the same trouble. */
    public Origin originIfTold() {
        return Attempt.of(this::origin).value().orElse(Origin.UNKNOWN);
    }

    private static boolean isVague(Origin origin) {
        return origin.cluster().uid().isEmpty()
                && origin.etcd().id().isEmpty()
                && !origin.etcd().isComplete();
    }

    /** Whether only its pages can tell whose it is. */
    public boolean hidesItsOrigin() {
        return !pagesRead
                && isVague(originIfTold())
                && Attempt.of(() -> summary()
                                .map(known -> !known.addedLater() && !(verdict() instanceof Verdict.Damaged))
                                .orElseGet(() -> claimed().isEmpty()
                                        && (looksWhole() || wrapper().isPresent())))
                        .value()
                        .orElse(true);
    }

    /** Whether its pages have yet to be checked. Release 2 passed over those of etcd 3.7. */
    public boolean isUnread() {
        return claimed()
                .map(known -> known.describes(copy)
                        && !known.pagesChecked()
                        && known.state().isPresent()
                        && EtcdVersion.parse(known.etcdVersion())
                                .filter(not(EtcdVersion::isTooNew))
                                .isPresent())
                .orElse(true);
    }

    /** By what is known so far. One with no summary has yet to be examined, and is no better than its twins. */
    public Verdict verdict() {
        // Such a link would lend an old snapshot a new date.
        Optional<Path> target = store.linkTarget(copy).filter(file -> !file.endsWith(name().toString()));
        if (target.isPresent()) {
            return new Verdict.Suspect(
                    List.of(new Suspicion(Suspicion.Kind.MISMATCH, "it is only a link to " + target.get())));
        } else if (!looksWhole()) {
            return wrapper()
                    .<Verdict>map(around -> new Verdict.Suspect(List.of(
                            new Suspicion(Suspicion.Kind.UNKNOWN, around.problem() + " (" + around.advice() + ")"))))
                    .orElse(new Verdict.Damaged("it is not a whole snapshot"));
        }
        return claimed()
                .map(known -> known.isLegible() && !known.describes(copy)
                        ? new Verdict.Suspect(List.of(Suspicion.MISMATCH))
                        : Verdict.of(known))
                .orElseGet(() -> Optional.of(suspicionsOfTwins())
                        .filter(not(List::isEmpty))
                        .<Verdict>map(Verdict.Suspect::new)
                        .orElse(new Verdict.Good(false)));
    }

    /** One that we have stored is in the format of its name, or else damaged. */
    Optional<Wrapper> wrapper() {
        return claimed().isPresent()
                ? Optional.empty()
                : Attempt.of(() -> Wrapper.around(
                                name(), copy.size(), (offset, length) -> store.readRange(copy, offset, length)))
                        .value()
                        .orElse(Optional.empty());
    }

    private boolean looksWhole() {
        Attempt<Boolean> known = looksWhole;
        if (known == null) {
            known = Attempt.of(() -> store.looksWhole(copy));
            // One file that cannot be read does not count as whole, and holds up nothing else in its directory.
            if (store.isOnDisk()
                    && known.failure().filter(not(Transient::cutsOff)).isPresent()) {
                obstacle = known.failure().get();
                known = new Attempt.Succeeded<>(false);
            }
            looksWhole = known;
        }
        return known.orThrow();
    }

    /** Reading a copy does not show all that its save saw, such as a member without a leader. */
    List<Suspicion> suspicionsOfTwins() {
        return twins().flatMap(twin -> twin.suspicions().stream())
                .filter(not(Suspicion::isOfTheCopy))
                .distinct()
                .toList();
    }

    /** The summaries of its other copies. Under one name, another size or another database is another snapshot. */
    private Stream<Summary> twins() {
        return catalog.stream()
                .flatMap(all -> all.twinsOf(this))
                .filter(twin -> !twin.name().equals(name()) || twin.copy.size() == copy.size())
                .flatMap(twin ->
                        Attempt.of(() -> twin.summary()
                                        .filter(_ -> holdsSameDatabaseAs(twin).orElse(true)))
                                .value()
                                .stream())
                .flatMap(Optional::stream);
    }

    /** Empty unless both have a summary that says. */
    public Optional<Boolean> holdsSameDatabaseAs(StoredCopy other) {
        return database().flatMap(own -> other.database().map(own::equals));
    }

    private Optional<Fingerprint.Digest> database() {
        return summary().map(known -> known.fingerprint().database()).filter(digest -> digest.size() >= 0);
    }

    /** Reads it as it is stored, which needs neither an identity nor room. */
    public boolean matchesItsSummary() {
        presumeNothing();
        return summary()
                .filter(known -> known.fingerprint().stored().equals(digest(OutputStream.nullOutputStream(), _ -> {})))
                .isPresent();
    }

    Fingerprint.Digest digest(OutputStream raw, LongConsumer progress) {
        return store.read(copy, content -> Format.digest(content, raw, progress));
    }

    /** Why it could not be examined, if that has been tried. */
    public Optional<Failure> obstacle() {
        return Optional.ofNullable(obstacle);
    }

    /** One phrase for some copies of a store that cannot be shown to be this cluster's and good. */
    public static String inDoubt(List<StoredCopy> copies) {
        StoredCopy first = copies.getFirst();
        return Text.count(copies.size(), "snapshot") + " in " + first.store.prefix()
                + " that cannot be shown to be this cluster's, or to be good, such as " + first.name()
                + first.obstacle()
                        .map(why -> ", which could not be read because " + why.problem())
                        .orElse("");
    }

    void pagesWereRead() {
        pagesRead = true;
    }

    void couldNotBeRead(Failure why) {
        obstacle = why;
    }

    /** Keeps what has been found out, for this command and for later ones. */
    public void remember(Summary found) {
        Optional<Summary> before = claimed();
        if (!before.equals(Optional.of(found))) {
            summary = new Attempt.Succeeded<>(Optional.of(found));
            catalog.ifPresent(all -> all.keep(store, copy, found));
        }
    }

    @Override
    public String toString() {
        return copy.location();
    }
}
