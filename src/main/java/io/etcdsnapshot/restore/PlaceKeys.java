package io.etcdsnapshot.restore;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;

/** Makes the files that a bare machine lacks, from those that were prepared in the restore's directory. */
public record PlaceKeys(List<KeyFile> files, Path work) implements Step {
    /** Its digest tells later whether it is still ours to take away. */
    public record KeyFile(Path path, String sha256) {
        static KeyFile of(Path path, byte[] content) {
            return new KeyFile(path, HexFormat.of().formatHex(Digests.sha256().digest(content)));
        }

        boolean isInPlace() {
            return Files.isRegularFile(path, NOFOLLOW_LINKS) && equals(of(path, SmallFiles.read(path)));
        }
    }

    @Override
    public void apply() throws IOException {
        for (int i = 0; i < files.size(); i++) {
            Path path = files.get(i).path();
            if (!Trees.exists(path)) {
                Files.createDirectories(Trees.parent(path));
                PrivateFiles.replace(path, Files.readAllBytes(WorkDirectory.key(work, i)), "rw-------");
            }
        }
    }

    /** The store still has each of them. One that has been changed since is left. */
    @Override
    public void undo() throws IOException {
        for (KeyFile file : files) {
            if (file.isInPlace()) {
                Files.delete(file.path());
            }
        }
    }
}
