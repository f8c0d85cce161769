package io.etcdsnapshot.store.blob;

import java.io.Serializable;
import java.time.Instant;

/**
 * One entry of a folder. Text that does not apply is empty.
 *
 * @param version unless it is the current one
 * @param linkTarget the real path that it leads to, if it is only a link
 */
public record Blob(String name, Kind kind, long size, Instant modified, String version, String linkTarget)
        implements Serializable {
    public enum Kind {
        FILE,
        FOLDER,
        /** Such as a FIFO, or a link that leads nowhere. */
        OTHER,
        LINK_THAT_CANNOT_BE_FOLLOWED
    }

    public static Blob file(String path, long size, Instant modified, String version) {
        return new Blob(nameIn(path), Kind.FILE, size, modified, version, "");
    }

    /** Its path ends in a slash. */
    public static Blob folder(String path) {
        return new Blob(nameIn(path.substring(0, path.length() - 1)), Kind.FOLDER, 0, Instant.EPOCH, "", "");
    }

    private static String nameIn(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** A folder itself, and no link to one. */
    public boolean isRealFolder() {
        return kind == Kind.FOLDER && linkTarget.isEmpty();
    }

    public boolean isFile() {
        return kind == Kind.FILE;
    }
}
