package io.etcdsnapshot.read;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/** Where {@code download --keys} unpacks. It replaces nothing, and follows no link that would lead out of it. */
record KeysDirectory(Path path) {
    void requireRoomFor(KeyBundle keys) {
        for (String name : keys.files().keySet()) {
            Path file = path.resolve(name);
            if (Files.exists(file, NOFOLLOW_LINKS)) {
                throw Failure.usage(file + " exists already", "remove it, or choose another directory with --keys");
            }
            for (Path above = Trees.parent(file); !above.equals(path); above = Trees.parent(above)) {
                if (Files.exists(above, NOFOLLOW_LINKS) && !Files.isDirectory(above, NOFOLLOW_LINKS)) {
                    throw Failure.usage(above + " is a link or a file", "choose another directory with --keys");
                }
            }
        }
    }

    /** Returns the files. */
    List<Path> unpack(KeyBundle keys) {
        requireRoomFor(keys);
        var files = new ArrayList<Path>();
        keys.files().forEach((name, content) -> {
            Path file = path.resolve(name);
            try {
                PrivateFiles.createDirectories(Trees.parent(file));
                Files.write(
                        PrivateFiles.create(file),
                        content,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DSYNC,
                        NOFOLLOW_LINKS);
                files.add(file);
            } catch (IOException e) {
                throw Failure.cannot("write", file, e);
            }
        });
        return files;
    }
}
