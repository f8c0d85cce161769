package io.etcdsnapshot.journal.format;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.WatchedInput;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.format.NoIdentity;
import io.etcdsnapshot.format.Recipients;
import io.etcdsnapshot.format.Tally;
import io.etcdsnapshot.format.Tee;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.StoreFormat;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A file or an object that holds a segment or a roll.
 *
 * @param sum how the SHA-256 of the stored bytes starts
 */
public record SealedFile(
        JournalFolder folder, ChainId chain, Tier tier, SegmentName name, String sum, List<Suffix> suffixes, long size)
        implements SegmentFile {
    static final int SUM_LENGTH = 16;

    private static final List<Suffix> PACKED = List.of(Suffix.ZSTD);

    /** A file, and the segments that it has been found to hold. */
    public record Checked(SealedFile file, Stretch segments) {}

    /** @param file its name, without what its tier puts before that */
    static Optional<SealedFile> listed(JournalFolder folder, ChainId chain, Tier tier, String file, long size) {
        SnapshotName whole = SnapshotName.parse(file);
        int end = whole.stem().length() - SUM_LENGTH - 1;
        return SegmentName.parse(whole.stem().substring(0, Math.max(0, end)))
                .filter(_ -> size > 0)
                .map(name -> new SealedFile(
                        folder, chain, tier, name, whole.stem().substring(end + 1), whole.suffixes(), size));
    }

    public static SealedFile seal(JournalFolder folder, Tail tail) {
        return store(
                folder,
                tail.chain(),
                Tier.BATCH,
                tail.name(),
                PACKED,
                packed(tail.size(), tail.size() / 4, new ByteArrayInputStream(tail.content())::transferTo));
    }

    /** Writes one roll of some files that follow one another, and leaves those as they are. */
    public static SealedFile roll(List<Checked> parts, Tier tier) {
        Stretch segments =
                parts.stream().map(Checked::segments).reduce(Stretch::and).orElseThrow();
        byte[] stored = packed(
                RollFormat.sizeOf(segments),
                parts.stream().mapToLong(part -> part.file().size()).sum() + segments.count() * Integer.BYTES,
                out -> {
                    var roll = new DataOutputStream(out);
                    RollFormat.start(roll);
                    for (Checked part : parts) {
                        var _ = part.file().decode(part.file().require(), Identities.NONE, in -> {
                            RollFormat.append(in, part.segments(), roll);
                            return true;
                        });
                    }
                    return true;
                });
        SealedFile first = parts.getFirst().file();
        return store(first.folder, first.chain, tier, SegmentName.of(segments), PACKED, stored);
    }

    private static byte[] packed(long size, long likelySize, Format.Writer<?> content) {
        return written(
                likelySize, out -> Format.of(new SnapshotName("", PACKED)).encode(out, size, content));
    }

    /** A buffer that had to double on the way would take three times the memory. */
    private static byte[] written(long likelySize, Format.Writer<?> content) {
        var bytes = new ByteArrayOutputStream(Math.toIntExact(likelySize));
        try {
            var _ = content.write(bytes);
        } catch (IOException e) {
            throw Failure.cannot("encode", "a file of the journal", e);
        }
        return bytes.toByteArray();
    }

    /** Gives another store the same bytes, encrypted if its terms say so. Empty if they have gone from here. */
    public Optional<SealedFile> copyTo(JournalFolder other, StoreFormat terms) throws Damaged {
        Optional<Recipients> recipients = terms.recipients().map(Supplier::get);
        Optional<InputStream> found = open();
        if (found.isEmpty()) {
            return Optional.empty();
        }
        var tally = new Tally();
        byte[] stored;
        try (InputStream in = found.get()) {
            Format.Writer<Long> source = out -> in.transferTo(new Tee(out, tally));
            stored = written(
                    Recipients.largestSize(size),
                    recipients.isPresent() ? out -> recipients.get().encrypt(out, source) : source);
            requireSum(in, tally);
        } catch (Damaged e) {
            throw damaged(e);
        } catch (IOException e) {
            throw Failure.cannot("read", folder.location(path()), e);
        }
        List<Suffix> endings = terms.encrypts() ? fileName().with(Suffix.AGE).suffixes() : suffixes;
        return Optional.of(store(other, chain, tier, name, endings, stored));
    }

    private static SealedFile store(
            JournalFolder folder, ChainId chain, Tier tier, SegmentName name, List<Suffix> suffixes, byte[] stored) {
        var file = new SealedFile(folder, chain, tier, name, sumOf(stored), suffixes, stored.length);
        folder.put(file.path(), stored);
        return file;
    }

    static String sumOf(byte[] stored) {
        return HexFormat.of().formatHex(Digests.sha256().digest(stored), 0, SUM_LENGTH / 2);
    }

    private SnapshotName fileName() {
        return new SnapshotName(name + "-" + sum, suffixes);
    }

    public String path() {
        return tier.prefix(chain, name) + fileName();
    }

    @Override
    public Optional<InputStream> open() {
        return folder.open(path());
    }

    private InputStream require() {
        return open().orElseThrow(() -> Failure.of(folder.location(path()) + " has gone since it was listed"));
    }

    /** Reads it as it is stored, which needs no identity. */
    public boolean matchesItsName() {
        try (InputStream stored = require()) {
            return isNamedFor(Format.digest(stored, OutputStream.nullOutputStream(), _ -> {}));
        } catch (IOException e) {
            throw Failure.cannot("read", folder.location(path()), e);
        }
    }

    /** Reads one that is not encrypted. */
    public Checked check() throws IOException {
        return new Checked(this, read(require(), Identities.NONE, Segment.Visitor.NONE));
    }

    @Override
    public Stretch read(InputStream stored, Identities identities, Segment.Visitor visitor) throws IOException {
        return decode(stored, identities, in -> {
            Stretch segments = RollFormat.read(in, visitor);
            if (!SegmentName.of(segments).equals(name)) {
                throw new Damaged("it is not what its name describes");
            }
            return segments;
        });
    }

    private <T> T decode(InputStream stored, Identities identities, Format.Reader<T> content) throws IOException {
        var tally = new Tally();
        var tallied = new WatchedInput(stored) {
            @Override
            protected void passed(byte[] bytes, int offset, int count) {
                Interrupted.check();
                tally.write(bytes, offset, count);
            }
        };
        try (stored) {
            T result;
            try {
                result = Format.of(fileName(), identities).decode(tallied, content);
            } catch (Damaged | NoIdentity e) {
                requireSum(tallied, tally);
                throw e;
            }
            requireSum(tallied, tally);
            return result;
        } catch (Damaged e) {
            throw damaged(e);
        }
    }

    private void requireSum(InputStream rest, Tally tally) throws IOException {
        rest.transferTo(OutputStream.nullOutputStream());
        if (!isNamedFor(tally.digest())) {
            throw new Damaged("its stored bytes do not match the SHA-256 in its name");
        }
    }

    private boolean isNamedFor(Fingerprint.Digest stored) {
        return stored.sha256().startsWith(sum);
    }

    private Damaged damaged(Damaged cause) {
        return new Damaged(
                name.inWords() + " of " + folder.location(chain.toString()) + ", which follows revision " + name.from()
                        + ", is damaged: " + Causes.message(cause),
                cause);
    }
}
