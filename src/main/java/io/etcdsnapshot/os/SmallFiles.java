package io.etcdsnapshot.os;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/** Reads files that are small by nature, and refuses quickly when a path names something else. */
public final class SmallFiles {
    public static final int LIMIT = 1 << 20;

    public static byte[] read(Path file) {
        return readIfPresent(file)
                .orElseThrow(() -> Failure.cannot("read", file, new NoSuchFileException(file.toString())));
    }

    public static Optional<byte[]> readIfPresent(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] content = in.readNBytes(LIMIT + 1);
            if (content.length > LIMIT) {
                throw Failure.usage(file + " is larger than the limit of 1 MiB", "check that it is the right file");
            }
            return Optional.of(content);
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw Failure.cannot("read", file, e);
        }
    }

    /** The text without the white space around it, or empty if the file is missing or blank. */
    public static Optional<String> text(Path file) {
        return readIfPresent(file)
                .map(bytes -> new String(bytes, UTF_8).strip())
                .filter(text -> !text.isEmpty());
    }

    private SmallFiles() {}
}
