package io.etcdsnapshot.snapshot;

import java.util.List;
import java.util.Optional;

/**
 * What was known of a copy when it was stored. It holds no key's name or value. Text that is unknown is empty.
 *
 * @param member the id of the etcd member that sent it, in hex
 * @param state absent if the pages could not be read
 * @param pagesChecked false if there was no room to do it, or their format was too new
 * @param compared false if a store that may hold its series could not be asked, so that a loss of keys would not show
 * @param suspicions none for a good copy
 */
public record Summary(
        Origin origin,
        String member,
        String etcdVersion,
        Optional<State> state,
        boolean pagesChecked,
        boolean compared,
        Fingerprint fingerprint,
        List<Suspicion> suspicions,
        Envelope envelope) {
    /**
     * What an encrypted copy tells without being opened.
     *
     * @param recipients the public keys that it was made for
     * @param keys of the {@link KeysFile} that was stored with it
     */
    public record Envelope(List<String> recipients, Optional<Fingerprint.Digest> keys) {
        public static final Envelope NONE = new Envelope(List.of(), Optional.empty());
    }

    /** Of a copy that is not encrypted. */
    public Summary(
            Origin origin,
            String member,
            String etcdVersion,
            Optional<State> state,
            boolean pagesChecked,
            boolean compared,
            Fingerprint fingerprint,
            List<Suspicion> suspicions) {
        this(origin, member, etcdVersion, state, pagesChecked, compared, fingerprint, suspicions, Envelope.NONE);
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

    public boolean isLegible() {
        return !fingerprint.equals(Fingerprint.UNKNOWN);
    }

    /** As far as can be told without reading the copy. */
    public boolean describes(Copy copy) {
        return fingerprint.stored().size() == copy.size();
    }

    public Summary withOrigin(Origin other) {
        return new Summary(
                other, member, etcdVersion, state, pagesChecked, compared, fingerprint, suspicions, envelope);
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
        return new Summary(origin, member, etcdVersion, state, pagesChecked, compared, bytes, suspicions, outside);
    }

    /** After a comparison that was put off has shown a loss of keys. What is left may be of any cluster. */
    public Summary shrunk(Suspicion loss) {
        var whose = new Origin(origin.distro(), origin.node(), origin.uid(), origin.tokenHash());
        return new Summary(whose, member, etcdVersion, state, pagesChecked, true, fingerprint, List.of(loss), envelope);
    }
}
