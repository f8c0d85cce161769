package io.etcdsnapshot.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.SummaryJson;
import io.etcdsnapshot.text.Json;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** What this machine has found out about copies beside which it may not write. Losing it costs only another reading. */
public record SummaryCache(Path directory, Clock clock) {
    private static final Duration KEPT_FOR = Duration.ofDays(90);

    public static SummaryCache of(Host host) {
        Path caches = host.variable("XDG_CACHE_HOME")
                .map(host::absolute)
                .orElse(host.home().resolve(".cache"));
        return new SummaryCache(caches.resolve("etcd-snapshot/summaries"), host.clock());
    }

    private Path path(Copy copy) {
        return directory.resolve(Digests.shortSha256(copy.store() + " " + copy.size() + " " + copy.location(), 32));
    }

    Optional<Summary> read(Copy copy) {
        return Optional.of(path(copy))
                .filter(Files::isReadable)
                .flatMap(SmallFiles::readIfPresent)
                .map(json -> SummaryJson.read(Json.parse(json)))
                .filter(Summary::isLegible);
    }

    void write(Copy copy, Summary summary) {
        try {
            PrivateFiles.createDirectories(directory);
            PrivateFiles.replace(
                    path(copy), Json.compact(SummaryJson.of(summary)).getBytes(UTF_8), "rw-------");
        } catch (IOException e) {
            throw Failure.cannot("write", path(copy), e);
        }
    }

    void remove(Copy copy) {
        var _ = path(copy).toFile().delete(); // Most often there is none.
    }

    void sweep() {
        long oldest = clock.instant().minus(KEPT_FOR).toEpochMilli();
        Stream.of(requireNonNullElse(directory.toFile().listFiles(), new File[0]))
                .filter(file -> file.lastModified() < oldest)
                .forEach(File::delete);
    }
}
