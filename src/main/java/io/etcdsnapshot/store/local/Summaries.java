package io.etcdsnapshot.store.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Orphans;
import io.etcdsnapshot.store.SummaryJson;
import io.etcdsnapshot.text.Json;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The summaries of one directory's copies. Each is written to one of two places and looked for in both, so that a verdict
 * holds when the directory is read from another machine.
 */
public record Summaries(SnapshotDir dir, Place place, Reporter reporter) {
    public enum Place {
        /** {@code ../.metadata/NAME.summary}, because a server takes every file in the directory for a snapshot. */
        BESIDE_THE_SIDECARS,
        /** {@code .NAME.summary} */
        HIDDEN
    }

    /** Neighbouring directories share their sidecars' directory, so each summary there names its own. */
    private static final String DIRECTORY = "directory";

    private Path path(Place where, SnapshotName name) {
        return switch (where) {
            case BESIDE_THE_SIDECARS -> dir.sidecars().resolve(name + SummaryJson.SUFFIX);
            case HIDDEN -> dir.path().resolve("." + name + SummaryJson.SUFFIX);
        };
    }

    boolean exists(SnapshotName name) {
        return Files.exists(path(place, name), NOFOLLOW_LINKS);
    }

    Optional<Summary> read(SnapshotName name) {
        try {
            Place other = place == Place.HIDDEN ? Place.BESIDE_THE_SIDECARS : Place.HIDDEN;
            return json(path(place, name))
                    // That place may be none of our business, and closed to us.
                    .or(() -> path(other, name).toFile().exists() ? json(path(other, name)) : Optional.empty())
                    .map(SummaryJson::read);
        } catch (Failure e) {
            return Optional.of(Summary.illegible("its summary is out of reach (" + e.problem() + ")"));
        }
    }

    private static Optional<JsonNode> json(Path file) {
        return Sidecars.contentOf(file).map(Json::parse);
    }

    void write(SnapshotName name, Summary summary) {
        Place where = isAServers(name, summary) ? Place.BESIDE_THE_SIDECARS : place;
        Path file = path(where, name);
        ObjectNode json = SummaryJson.of(summary);
        try {
            if (where == Place.BESIDE_THE_SIDECARS) {
                json.put(DIRECTORY, directoryName());
                PrivateFiles.createDirectories(dir.sidecars());
            }
            PrivateFiles.replace(file, (Json.compact(json) + "\n").getBytes(UTF_8), "rw-------");
        } catch (IOException e) {
            throw Failure.cannot("write", file, e);
        }
    }

    /** A machine that is no server may have the directory of one mounted. */
    private boolean isAServers(SnapshotName name, Summary summary) {
        Path beside = path(Place.BESIDE_THE_SIDECARS, name);
        return !Files.exists(path(Place.HIDDEN, name))
                && (Files.exists(beside)
                        ? !isANeighbours(beside)
                        : summary.addedLater()
                                && (dir.path().endsWith("db/snapshots") || Files.isDirectory(dir.sidecars())));
    }

    private String directoryName() {
        return String.valueOf(dir.path().getFileName());
    }

    /** With it go the keys that it tells of. */
    void remove(SnapshotName name) {
        new KeysFiles(dir.path()).remove(name);
        for (Place where : Place.values()) {
            File file = path(where, name).toFile();
            if (file.exists() && (where == Place.HIDDEN || !isANeighbours(file.toPath()))) {
                var _ = file.delete(); // An orphan that stays does no harm.
            }
        }
    }

    private boolean isANeighbours(Path file) {
        return !reporter.attempt("the summary " + file, () -> json(file))
                .flatMap(found -> found)
                .map(json -> json.path(DIRECTORY).asText(directoryName()))
                .orElse(directoryName())
                .equals(directoryName());
    }

    /** Removes those whose copies have gone some other way, such as by a server's pruning. */
    void sweep(Orphans orphans, Predicate<SnapshotName> isHeld) {
        String start = place == Place.HIDDEN ? "." : "";
        File directory = (place == Place.HIDDEN ? dir.path() : dir.sidecars()).toFile();
        for (String file : requireNonNullElse(directory.list(), new String[0])) {
            int end = file.length() - SummaryJson.SUFFIX.length();
            if (file.startsWith(start) && file.endsWith(SummaryJson.SUFFIX) && end > start.length()) {
                SnapshotName name = SnapshotName.parse(file.substring(start.length(), end));
                // A sidecar is named as its snapshot, and that may end in anything.
                if (!isHeld.test(name)
                        && (place == Place.HIDDEN || !isHeld.test(SnapshotName.parse(file)))
                        && orphans.mayGo(
                                Instant.ofEpochMilli(new File(directory, file).lastModified()),
                                () -> read(name).orElse(Summary.illegible("it has gone")))) {
                    remove(name);
                }
            }
        }
    }
}
