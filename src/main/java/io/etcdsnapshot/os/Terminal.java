package io.etcdsnapshot.os;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What the process's standard streams are connected to. */
public final class Terminal {
    private static final int TIOCGWINSZ = 0x5413;
    static final int SIGHUP = 1;
    private static final int SIGINT = 2;
    private static final int SIGTSTP = 20;

    /** {@code System.console()} tells only of stdin and stdout together. */
    public static boolean isAt(int descriptor) {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty") || device.equals("/dev/console");
        } catch (IOException e) {
            return false;
        }
    }

    /** It is 0 if the terminal has no size, as when a script has made it. */
    public static int columnsAt(int descriptor) {
        var size = new short[4];
        return Libc.ioctl(descriptor, TIOCGWINSZ, size) < 0 ? 0 : Short.toUnsignedInt(size[1]);
    }

    /** From now on, a dropped ssh session ends neither this process nor those that it starts. */
    public static void outlive() {
        Libc.ignoreSignal(SIGHUP);
    }

    /** From now on, Ctrl-Z does not suspend this process. */
    public static void refuseSuspension() {
        Libc.ignoreSignal(SIGTSTP);
    }

    /** At a terminal, Ctrl-C reaches a child as well as us. From now on it is for the child to say what that means. */
    static void leaveKeysToChild() {
        if (isAt(0)) {
            Libc.ignoreSignal(SIGINT);
        }
    }

    private Terminal() {}
}
