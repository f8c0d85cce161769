package io.etcdsnapshot.journal.format;

import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suffix;
import java.security.SecureRandom;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Names a chain's folder, its note and its base. The random part keeps two journals apart that nothing else does. */
public record ChainId(String stamp, String random, String node) {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final String FORM = "(\\d{8}T\\d{6}Z)-(\\p{XDigit}{8})-([^/]+)";
    private static final Pattern PLAIN = Pattern.compile(FORM);
    private static final Pattern NOTE = Pattern.compile(FORM + "\\.json");
    private static final Pattern BASE = Pattern.compile("r\\d{1,19}-" + FORM + "-\\d{1,11}");

    public static ChainId fresh(Instant now, String node) {
        return new ChainId(STAMP.format(now), HexFormat.of().toHexDigits(new SecureRandom().nextInt()), node);
    }

    static Optional<ChainId> parse(String text) {
        return of(PLAIN.matcher(text));
    }

    static Optional<ChainId> ofNote(String file) {
        return of(NOTE.matcher(file));
    }

    static Optional<ChainId> ofBase(SnapshotName name) {
        return of(BASE.matcher(name.stem()));
    }

    private static Optional<ChainId> of(Matcher name) {
        return Optional.of(name)
                .filter(Matcher::matches)
                .map(parts -> new ChainId(parts.group(1), parts.group(2), parts.group(3)));
    }

    /** Tells it from all others, in few characters. */
    String key() {
        return stamp + "-" + random;
    }

    public String note() {
        return sidecar("json");
    }

    String forkMark() {
        return sidecar("forked");
    }

    String dropMark() {
        return sidecar("dropped");
    }

    /** The name of a small file that tells of this chain. */
    String sidecar(String ending) {
        return this + "." + ending;
    }

    /** Of those among its sidecars' names that end in a certain way. */
    Stream<Matcher> endingsOf(Set<String> sidecars, Pattern ending) {
        return sidecars.stream()
                .map(name -> ending.matcher(name.substring(sidecar("").length())))
                .filter(Matcher::matches);
    }

    public String path(String file) {
        return this + "/" + file;
    }

    /** The time is rounded up, since the base must never be taken for the state of an earlier one. */
    public SnapshotName baseName(long revision, Instant taken) {
        return SnapshotName.of("r" + revision + "-" + key(), node, taken.plusNanos(999_999_999), List.of(Suffix.ZSTD));
    }

    /** Of a name that {@link #ofBase} takes. */
    static long revisionOf(SnapshotName base) {
        return Long.parseUnsignedLong(base.stem().substring(1, base.stem().indexOf('-')));
    }

    @Override
    public String toString() {
        return key() + "-" + node;
    }
}
