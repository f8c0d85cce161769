package io.etcdsnapshot.distribution;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.os.SmallFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What a restore takes from the keys that were stored with its snapshot. It only fills gaps: no file is ever replaced, and
 * a node that has the cluster's token or PKI keeps its own.
 *
 * @param files the content of each that is to be made
 * @param token the stored one, if this node lacks it
 */
public record KeyPlacement(SortedMap<Path, byte[]> files, Optional<Secret> token, List<String> remarks) {
    static final KeyPlacement NONE = new KeyPlacement(new TreeMap<>(), Optional.empty(), List.of());

    /** For a node that is not of the distribution which the keys are from. */
    static KeyPlacement ofAnother(KeyBundle stored) {
        return new KeyPlacement(
                new TreeMap<>(),
                stored.token(),
                List.of("The snapshot came with keys of " + stored.distro()
                        + ", which are put in place only under --distro " + stored.distro()
                        + ". `download --keys` unpacks them."));
    }

    static void fill(Map<Path, byte[]> files, Optional<Path> place, Optional<byte[]> content) {
        if (place.isPresent() && content.isPresent() && Files.notExists(place.get(), NOFOLLOW_LINKS)) {
            files.put(place.get(), content.get());
        }
    }

    /** A file as it will be. */
    public byte[] read(Path file) {
        return Optional.ofNullable(files.get(file)).orElseGet(() -> SmallFiles.read(file));
    }
}
