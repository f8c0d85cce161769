package io.etcdsnapshot.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Who may use a directory's contents: their owner, mode and SELinux label.
 *
 * @param label empty if there is none
 */
public record Access(int user, int group, int directoryMode, int fileMode, String label) {
    private static final String LABEL = "security.selinux";
    private static final int PERMISSIONS = 07777;

    /** That of a directory, with the mode of one file in it if that is there. */
    public static Access of(Path directory, Path file) throws IOException {
        int fileMode = Files.exists(file) ? number(file, "mode") & PERMISSIONS : 0600;
        return new Access(
                number(directory, "uid"),
                number(directory, "gid"),
                number(directory, "mode") & PERMISSIONS,
                fileMode,
                labelOf(directory.toRealPath()));
    }

    public Access withLabelOf(Path other) {
        return new Access(user, group, directoryMode, fileMode, labelOf(other));
    }

    private static int number(Path path, String name) throws IOException {
        return (int) Files.getAttribute(path, "unix:" + name);
    }

    private static String labelOf(Path path) {
        byte[] value = new byte[4096];
        return new String(value, 0, Math.max(0, Libc.lgetxattr(path.toString(), LABEL, value)), ISO_8859_1);
    }

    /** Gives it to a file, or to a directory and all below it. No link is followed. */
    public void applyTo(Path top) throws IOException {
        for (Path path : Trees.below(top).reversed()) {
            if (!Files.isSymbolicLink(path)) {
                Files.setAttribute(
                        path, "unix:mode", Files.isDirectory(path) ? directoryMode : fileMode, NOFOLLOW_LINKS);
                if (!label.isEmpty() && !label.equals(labelOf(path))) {
                    Descriptor.check(Libc.lsetxattr(path.toString(), LABEL, label.getBytes(ISO_8859_1)), path);
                }
                Files.setAttribute(path, "unix:gid", group, NOFOLLOW_LINKS);
                Files.setAttribute(path, "unix:uid", user, NOFOLLOW_LINKS);
            }
        }
    }
}
