package io.etcdsnapshot.format;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.SnapshotName;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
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

    private final SnapshotName name;

    /** From the innermost to the outermost. */
    private final List<Codec> codecs;

    private Format(SnapshotName name) {
        this.name = name;
        this.codecs = name.suffixes().stream().map(Codec::of).toList();
    }

    public static Format of(SnapshotName name) {
        return new Format(name);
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
        Writer<Fingerprint> chain = snapshot;
        for (Codec codec : codecs) {
            Writer<Fingerprint> inner = chain;
            long innerSize = size;
            chain = out -> codec.encode(out, name, innerSize, inner);
            size = codec.largestSize(size);
        }
        var tally = new Tally();
        return tally.of(chain.write(isPlain() ? stored : new Tee(stored, tally)));
    }

    /**
     * Decodes a copy into {@code plain}, and checks its encoding and its checksum.
     *
     * @param progress told how many stored bytes have been read
     * @throws Damaged if either is broken; {@code plain} has then been given bad bytes
     */
    public Fingerprint read(InputStream stored, OutputStream plain, LongConsumer progress) throws IOException {
        Reader<Checksum> chain = in -> isPlain() ? Checksum.ofCopy(in, plain) : Checksum.ofTransfer(in, plain);
        for (Codec codec : codecs) {
            Reader<Checksum> inner = chain;
            chain = in -> codec.decode(in, inner);
        }
        var tally = new Tally();
        return tally.of(chain.read(new Progress(stored, isPlain() ? Optional.empty() : Optional.of(tally), progress))
                .verify());
    }

    /** The size of the snapshot inside, as its encoding states it. */
    public OptionalLong contentSize(long storedSize, Ranges stored) {
        try {
            return OptionalLong.of(
                    isPlain() || storedSize == 0 ? storedSize : codecs.getLast().contentSize(storedSize, stored));
        } catch (Damaged e) {
            return OptionalLong.empty();
        }
    }

    /** A cheap guess, by etcd's rule for a snapshot's size. Only reading it all is proof. */
    public boolean looksWhole(long storedSize, Ranges stored) {
        return Checksum.isPlausibleSize(contentSize(storedSize, stored).orElse(0));
    }

    /** Hashes encoded bytes. Plain ones need no second pass, since their checksum has all but done it. */
    private final class Tally extends OutputStream {
        private final MessageDigest digest = Digests.sha256();
        private long size;

        @Override
        public void write(int b) {
            write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            digest.update(bytes, offset, length);
            size += length;
        }

        Fingerprint of(Fingerprint plain) {
            return isPlain()
                    ? plain
                    : new Fingerprint(
                            plain.database(),
                            new Fingerprint.Digest(HexFormat.of().formatHex(digest.digest()), size));
        }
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
        void passed(byte[] bytes, int offset, int count) {
            Interrupted.check();
            tally.ifPresent(hash -> hash.write(bytes, offset, count));
            done += count;
            listener.accept(done);
        }
    }
}
