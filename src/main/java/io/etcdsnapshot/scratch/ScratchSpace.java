package io.etcdsnapshot.scratch;

import static java.util.stream.Collectors.toMap;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.Descriptor;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Where a snapshot can lie while its pages are checked, or while it is sent in another format.
 *
 * @param directories the best first
 */
public record ScratchSpace(List<Path> directories, Headroom headroom) {
    /** Spools give up this much before the local copy would have to. */
    private static final long MARGIN = 4 << 20;

    /** An expendable copy gives up before a spool does. */
    private static final long WIDE_MARGIN = 16 << 20;

    /** Room that a spool must leave on one disk, for a local copy that is still growing there. */
    public record Claim(Path directory, LongSupplier bytes) {
        long on(Path other) {
            return Trees.mayShareADisk(directory, other) ? Math.max(0, bytes.getAsLong()) : 0;
        }
    }

    /** The snapshots' own directory comes before the system's, since it is known to be fit for a cluster's Secrets. */
    public static ScratchSpace of(Path snapshots, Headroom headroom, Host host) {
        return new ScratchSpace(
                Stream.concat(
                                host.variable("TMPDIR").map(host::absolute).stream(),
                                Stream.of(snapshots, host.system("/var/tmp"), host.system("/tmp")))
                        .toList(),
                headroom);
    }

    /** In the first directory that has room for it. If none has, it takes the bytes and keeps none. */
    public ExpendableCopy expendable(long size, Reporter reporter) {
        return new ExpendableCopy(firstWithRoom(size, WIDE_MARGIN, reporter));
    }

    /** A file in the first directory that has room for it. */
    public ScratchFile file(long size, Reporter reporter) {
        return firstWithRoom(size, 0, reporter)
                .orElseThrow(() -> Failure.of(
                        "there is no room for a scratch file of " + Text.bytes(size),
                        "name a directory that has room as TMPDIR"));
    }

    private Optional<ScratchFile> firstWithRoom(long size, long margin, Reporter reporter) {
        return first(
                directories.stream().filter(directory -> headroom.allows(directory, size + margin)),
                size,
                directory -> headroom.require(directory, margin),
                reporter);
    }

    private static Optional<ScratchFile> first(
            Stream<Path> directories, long size, Consumer<Path> requireRoom, Reporter reporter) {
        for (Path directory : directories.toList()) {
            try {
                return Optional.of(ScratchFile.in(
                        directory, size, () -> requireRoom.accept(directory), Descriptor::ofUnnamedFile));
            } catch (IOException e) {
                Interrupted.check();
                reporter.debug("No scratch file in " + directory + ": " + e);
            }
        }
        return Optional.empty();
    }

    /** A spool holds a snapshot in some store's format, on its way there. It is in the first directory where it is sure to fit, or else in the one with the most room. */
    public ScratchFile spool(long largestSize, Optional<Claim> claim, Reporter reporter) {
        Map<Path, Long> rooms = directories.stream().distinct().collect(toMap(each -> each, each -> room(each, claim)));
        Comparator<Path> best = Comparator.comparingLong(each -> -Math.min(largestSize, rooms.getOrDefault(each, 0L)));
        return first(
                        directories.stream().sorted(best),
                        largestSize,
                        directory -> requireRoom(directory, claim),
                        reporter)
                .orElseThrow(() -> Failure.of(
                        "there is no place for a scratch file of its copy",
                        "name a directory on a local disk as TMPDIR"));
    }

    private void requireRoom(Path directory, Optional<Claim> claim) {
        if (room(directory, claim) < 0) {
            throw Failure.of(
                    "there is not enough space in " + directory + " for a scratch file of its copy",
                    "free some, or name a directory with more room as TMPDIR");
        }
    }

    private long room(Path directory, Optional<Claim> claim) {
        long claimed = claim.map(known -> known.on(directory)).orElse(0L);
        return directory.toFile().getUsableSpace() - headroom.on(directory) - claimed - MARGIN;
    }
}
