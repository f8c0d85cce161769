package io.etcdsnapshot.format;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.snapshot.SnapshotName;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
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

    /** Encodes the {@code size} bytes that {@code snapshot} writes. */
    public <T> T write(OutputStream stored, long size, Writer<T> snapshot) throws IOException {
        Writer<T> chain = snapshot;
        for (Codec codec : codecs) {
            Writer<T> inner = chain;
            long innerSize = size;
            chain = out -> codec.encode(out, name, innerSize, inner);
            size = codec.largestSize(size);
        }
        return chain.write(stored);
    }

    /**
     * Decodes a copy into {@code plain}, checks all that a restore would check, and returns the checksum in hex.
     *
     * @param progress told how many stored bytes have been read
     * @throws Damaged if the copy would not restore; {@code plain} has then been given bad bytes
     */
    public String read(InputStream stored, OutputStream plain, LongConsumer progress) throws IOException {
        Reader<Checksum> chain = in -> Checksum.ofTransfer(in, plain);
        for (Codec codec : codecs) {
            Reader<Checksum> inner = chain;
            chain = in -> codec.decode(in, inner);
        }
        return chain.read(new Progress(stored, progress)).verify();
    }

    /** A cheap guess, by etcd's rule for a snapshot's size. Only reading it all is proof. */
    public boolean looksWhole(long storedSize, Ranges stored) {
        try {
            return Checksum.isPlausibleSize(
                    codecs.isEmpty() || storedSize == 0
                            ? storedSize
                            : codecs.getLast().contentSize(storedSize, stored));
        } catch (Damaged e) {
            return false;
        }
    }

    private static final class Progress extends WatchedInput {
        private final LongConsumer listener;
        private long done;

        Progress(InputStream in, LongConsumer listener) {
            super(in);
            this.listener = listener;
        }

        @Override
        void passed(byte[] bytes, int offset, int count) {
            Interrupted.check();
            done += count;
            listener.accept(done);
        }
    }
}
