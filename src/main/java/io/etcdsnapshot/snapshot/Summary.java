package io.etcdsnapshot.snapshot;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What is known of a copy without reading it. It holds no key's name or value. Text that is unknown is empty.
 *
 * @param datastore the one that it was read from
 * @param member the id of the etcd member that sent it, in hex
 * @param state absent if the pages could not be read
 * @param pagesChecked false if there was no room to do it, or their format was too new
 * @param compared false until it has been compared with the snapshots before it, so that a loss of keys would show
 * @param suspicions none for a good copy
 * @param addedLater whether it was made by reading a copy that had been stored without one
 */
public record Summary(
        Origin origin,
        DatastoreKind datastore,
        String member,
        String etcdVersion,
        Optional<State> state,
        boolean pagesChecked,
        boolean compared,
        Fingerprint fingerprint,
        List<Suspicion> suspicions,
        Envelope envelope,
        boolean addedLater) {
    /**
     * What an encrypted copy tells without being opened.
     *
     * @param recipients the public keys that it was made for
     * @param keys of the {@link KeysFile} that was stored with it
     */
    public record Envelope(List<String> recipients, Optional<Fingerprint.Digest> keys) {
        public static final Envelope NONE = new Envelope(List.of(), Optional.empty());
    }

    /** Of a new copy that is not encrypted. */
    public Summary(
            Origin origin,
            String member,
            String etcdVersion,
            Optional<State> state,
            boolean pagesChecked,
            boolean compared,
            Fingerprint fingerprint,
            List<Suspicion> suspicions) {
        this(
                origin,
                DatastoreKind.ETCD,
                member,
                etcdVersion,
                state,
                pagesChecked,
                compared,
                fingerprint,
                suspicions,
                Envelope.NONE,
                false);
    }

    /** The revision, and how many keys are live at it. */
    public record State(long revision, long keys) {}

    /** Stands for one that is there but cannot be read. It may have said anything, so its copy is not called good. */
    public static Summary illegible(String why) {
        return new Summary(
                Origin.UNKNOWN,
                "",
                "",
                Optional.empty(),
                false,
                false,
                Fingerprint.UNKNOWN,
                List.of(new Suspicion(Suspicion.Kind.UNKNOWN, why)));
    }

    /** Of a copy that someone else has stored, before its pages are known. */
    public static Summary addedTo(Origin marked, Fingerprint fingerprint) {
        return new Summary(
                marked,
                DatastoreKind.ETCD,
                "",
                "",
                Optional.empty(),
                false,
                false,
                fingerprint,
                List.of(),
                Envelope.NONE,
                true);
    }

    public boolean isLegible() {
        return !fingerprint.equals(Fingerprint.UNKNOWN);
    }

    /** As far as can be told without reading the copy. One that is not legible describes none. */
    public boolean describes(Copy copy) {
        return fingerprint.stored().size() == copy.size();
    }

    public Summary withOrigin(Origin other) {
        return withPages(other, datastore, state, pagesChecked);
    }

    public Summary withPages(Origin whose, DatastoreKind source, Optional<State> read, boolean checked) {
        return new Summary(
                whose,
                source,
                member,
                etcdVersion,
                read,
                checked,
                compared,
                fingerprint,
                suspicions,
                envelope,
                addedLater);
    }

    public Summary withSuspicions(Stream<Suspicion> all) {
        return new Summary(
                origin,
                datastore,
                member,
                etcdVersion,
                state,
                pagesChecked,
                compared,
                fingerprint,
                all.distinct().toList(),
                envelope,
                addedLater);
    }

    /** Of the same snapshot in another format. */
    public Summary storedAs(Fingerprint.Digest stored, List<String> recipients) {
        return stored(fingerprint.storedAs(stored), new Envelope(recipients, Optional.empty()));
    }

    /** Of the copy that a store makes, with these beside it. */
    public Summary beside(Marks marks) {
        return stored(
                fingerprint, new Envelope(envelope.recipients(), marks.keys().map(KeysFile::digest)));
    }

    private Summary stored(Fingerprint bytes, Envelope outside) {
        return new Summary(
                origin,
                datastore,
                member,
                etcdVersion,
                state,
                pagesChecked,
                compared,
                bytes,
                suspicions,
                outside,
                false);
    }

    /** Once it has been compared. What is left after a loss of keys may be of any kind of cluster. */
    public Summary compared(Optional<Suspicion> loss) {
        return new Summary(
                loss.isPresent() ? unsettledOrigin() : origin,
                datastore,
                member,
                etcdVersion,
                state,
                pagesChecked,
                true,
                fingerprint,
                Stream.concat(suspicions.stream(), loss.stream()).toList(),
                envelope,
                addedLater);
    }

    /** An etcd is known to be a plain one only once it is known not to have been wiped. */
    public Origin unsettledOrigin() {
        return origin.cluster() instanceof ClusterId.Plain(var etcd)
                ? origin.withCluster(new ClusterId.Unknown(etcd))
                : origin;
    }
}
