package io.etcdsnapshot.format;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.WatchedInput;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.SnapshotName;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongConsumer;

/** How one copy is stored: etcd's bytes with their checksum, inside the chain of codecs that its name's suffixes list. */
public final class Format {
    @FunctionalInterface
    public interface Reader<T> {
        T read(InputStream in) throws IOException;
    }

    @FunctionalInterface
    public interface Writer<T> {
        T write(OutputStream out) throws IOException;
    }

    @FunctionalInterface
    public interface Ranges {
        byte[] read(long offset, int length);
    }

    public static final Format PLAIN = of(SnapshotName.parse(""));

    /** What a compressed or encrypted copy may hold. etcd advises 8 GiB at most. */
    public static final long LARGEST = 64L << 30;

    private final SnapshotName name;

    /** From the innermost to the outermost. */
    private final List<Codec> codecs;

    private Format(SnapshotName name, List<Codec> codecs) {
        this.name = name;
        this.codecs = codecs;
    }

    public static Format of(SnapshotName name) {
        return of(name, Identities.NONE);
    }

    /** For reading a copy that may be encrypted. */
    public static Format of(SnapshotName name, Identities identities) {
        return new Format(
                name,
                name.suffixes().stream()
                        .map(suffix -> Codec.of(suffix, identities))
                        .toList());
    }

    /** The same, but it spends time and memory on a smaller copy, as one that has to cross a link deserves. */
    public Format withLongMatching() {
        return new Format(
                name,
                codecs.stream()
                        .map(codec -> codec instanceof ZstdCodec ? new ZstdCodec(true) : codec)
                        .toList());
    }

    public String mediaType() {
        return codecs.isEmpty() ? "application/octet-stream" : codecs.getLast().mediaType();
    }

    /** The least that a snapshot of {@code size} bytes takes when stored. How far a codec shrinks it is unknown. */
    public long smallestSize(long size) {
        return codecs.isEmpty() ? size : 0;
    }

    /** The most that a snapshot of {@code size} bytes takes when stored. */
    public long largestSize(long size) {
        for (Codec codec : codecs) {
            size = codec.largestSize(size);
        }
        return size;
    }

    /** Whether the stored bytes are etcd's own. */
    public boolean isPlain() {
        return codecs.isEmpty();
    }

    /** Encodes the {@code size} bytes that {@code snapshot} writes and checks. */
    public Fingerprint write(OutputStream stored, long size, Writer<Fingerprint> snapshot) throws IOException {
        var tally = new Tally();
        return fingerprint(encode(isPlain() ? stored : new Tee(stored, tally), size, snapshot), tally);
    }

    /** Only compresses {@code size} bytes. Encryption is a step of its own, which {@link Recipients} take. */
    public <T> T encode(OutputStream stored, long size, Writer<T> content) throws IOException {
        Writer<T> chain = content;
        for (Codec codec : codecs) {
            Writer<T> inner = chain;
            long innerSize = size;
            chain = out -> ((Compressor) codec).encode(out, name, innerSize, inner);
            size = codec.largestSize(size);
        }
        return chain.write(stored);
    }

    /** Only decodes, and leaves the checksum unchecked. */
    public <T> T decode(InputStream stored, Reader<T> content) throws IOException {
        Reader<T> chain = content;
        for (Codec codec : codecs) {
            Reader<T> inner = chain;
            chain = in -> codec.decode(in, inner);
        }
        return chain.read(stored);
    }

    /**
     * Decodes a copy into {@code plain}, and checks its encoding and its checksum.
     *
     * @param statedSize of the snapshot inside, past which decoding stops
     * @param progress told how many stored bytes have been read
     * @throws Damaged if either is broken; {@code plain} has then been given bad bytes
     * @throws NoIdentity if it is encrypted, and we cannot open it
     */
    public Fingerprint read(InputStream stored, OptionalLong statedSize, OutputStream plain, LongConsumer progress)
            throws IOException {
        requireWithinLimit(statedSize.orElse(0));
        var tally = new Tally();
        Checksum checksum = decode(
                new Progress(stored, isPlain() ? Optional.empty() : Optional.of(tally), progress),
                in -> isPlain() ? Checksum.ofCopy(in, plain) : Checksum.ofTransfer(upTo(statedSize, in), plain));
        return fingerprint(checksum.verify(), tally);
    }

    private static InputStream upTo(OptionalLong statedSize, InputStream decoded) {
        return new WatchedInput(decoded) {
            private long size;

            @Override
            protected void passed(byte[] bytes, int offset, int count) throws Damaged {
                size += count;
                requireWithinLimit(size);
                if (size > statedSize.orElse(size)) {
                    throw new Damaged(
                            "it expands to more than the " + statedSize.getAsLong() + " bytes that are stated for it");
                }
            }
        };
    }

    private static void requireWithinLimit(long size) {
        if (size > LARGEST) {
            throw Failure.of(
                    "it expands to more than the limit of " + (LARGEST >> 30) + " GiB",
                    "if it really is a snapshot, unpack it by hand");
        }
    }

    /** Hashes a copy as it is stored, which needs no identity. */
    public static Fingerprint.Digest digest(InputStream stored, OutputStream raw, LongConsumer progress)
            throws IOException {
        var tally = new Tally();
        new Progress(stored, Optional.of(tally), progress).transferTo(raw);
        return tally.digest();
    }

    /** Plain bytes need no second pass, since their checksum has all but done it. */
    private Fingerprint fingerprint(Fingerprint plain, Tally stored) {
        return isPlain() ? plain : plain.storedAs(stored.digest());
    }

    /** The size of the snapshot inside, if its encoding states that. */
    public OptionalLong contentSize(long storedSize, Ranges stored) {
        try {
            return statedSize(storedSize, stored);
        } catch (Damaged e) {
            return OptionalLong.empty();
        }
    }

    /** A cheap guess, by etcd's rule for a snapshot's size or else by its first bytes. Only reading it all is proof. */
    public boolean looksWhole(long storedSize, Ranges stored) {
        try {
            return statedSize(storedSize, stored).stream().allMatch(Checksum::isPlausibleSize);
        } catch (Damaged e) {
            return false;
        }
    }

    private OptionalLong statedSize(long storedSize, Ranges stored) throws Damaged {
        return isPlain() || storedSize == 0
                ? OptionalLong.of(storedSize)
                : codecs.getLast().contentSize(storedSize, stored);
    }

    private static final class Progress extends WatchedInput {
        private final Optional<Tally> tally;
        private final LongConsumer listener;
        private long done;

        Progress(InputStream in, Optional<Tally> tally, LongConsumer listener) {
            super(in);
            this.tally = tally;
            this.listener = listener;
        }

        @Override
        protected void passed(byte[] bytes, int offset, int count) {
            Interrupted.check();
            tally.ifPresent(hash -> hash.write(bytes, offset, count));
            done += count;
            listener.accept(done);
        }
    }
}
