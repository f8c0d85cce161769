package io.etcdsnapshot.store.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import io.etcdsnapshot.store.FolderSearch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds snapshots around a directory that has none. */
final class NearbyDirectories {
    private static final int MOST_ENTRIES = 1000;

    /** Nobody has mistyped a default, and what lies beside a server's directory is etcd's. */
    static List<String> of(SnapshotDir dir) {
        Path parent = dir.path().getParent();
        boolean wide = !dir.isDefault() && parent != null && parent.getParent() != null;
        return FolderSearch.from(
                        wide ? List.of(dir.path(), requireNonNull(parent)) : List.of(dir.path()),
                        NearbyDirectories::look)
                .stream()
                .map(Path::toString)
                .toList();
    }

    private static Optional<FolderSearch.Level<Path>> look(Path directory) {
        try (Stream<Path> entries = Files.list(directory)) {
            Map<Boolean, List<Path>> byKind = entries.limit(MOST_ENTRIES)
                    .filter(entry -> !String.valueOf(entry.getFileName()).startsWith("."))
                    .sorted()
                    .collect(Collectors.partitioningBy(entry -> Files.isDirectory(entry, NOFOLLOW_LINKS)));
            return Optional.of(new FolderSearch.Level<>(
                    byKind.getOrDefault(false, List.of()).stream()
                            .map(file -> String.valueOf(file.getFileName()))
                            .toList(),
                    byKind.getOrDefault(true, List.of())));
        } catch (IOException | UncheckedIOException e) {
            return Optional.empty();
        }
    }

    private NearbyDirectories() {}
}
