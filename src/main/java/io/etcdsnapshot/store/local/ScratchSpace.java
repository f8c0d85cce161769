package io.etcdsnapshot.store.local;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.Host;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a decoded snapshot can lie while its pages are checked.
 *
 * @param directories the best first
 */
public record ScratchSpace(List<Path> directories, Headroom headroom) {
    /** The snapshots' own directory comes before the system's, since it is known to be fit for a cluster's Secrets. */
    public static ScratchSpace of(Path snapshots, Headroom headroom, Host host) {
        return new ScratchSpace(
                Stream.concat(
                                host.variable("TMPDIR").map(host::absolute).stream(),
                                Stream.of(snapshots, host.system("/var/tmp"), host.system("/tmp")))
                        .toList(),
                headroom);
    }

    /** A file in the first directory that has room for it. If none has, the file takes the bytes and keeps none. */
    public ScratchFile open(long size, Reporter reporter) {
        for (Path directory : directories) {
            try {
                Optional<ScratchFile> file = ScratchFile.in(directory, size, headroom);
                if (file.isPresent()) {
                    return file.get();
                }
                reporter.debug("No scratch file in " + directory + ": it has no room, or no unnamed files");
            } catch (IOException e) {
                Interrupted.check();
                reporter.debug("No scratch file in " + directory + ": " + e);
            }
        }
        return ScratchFile.none();
    }
}
