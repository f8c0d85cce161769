package io.etcdsnapshot.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Symptom;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.Text;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import java.util.function.Consumer;

/** Stdout, for results that hold a cluster's objects. Those can be long, and can be secret, so they never go to a log file. */
public final class Screen implements AutoCloseable {
    enum Colour {
        BOLD(1),
        RED(31),
        GREEN(32),
        YELLOW(33),
        CYAN(36);

        private final int code;

        Colour(int code) {
            this.code = code;
        }
    }

    @FunctionalInterface
    interface Write {
        void to(OutputStream out) throws IOException;
    }

    private final OutputStream out;
    private final boolean terminal;
    private final int width;
    private final boolean coloured;
    private boolean readerHasLeft;

    Screen(OutputStream stdout, boolean terminal, int width, Host host) {
        this.width = width;
        this.out = new BufferedOutputStream(stdout, 64 << 10);
        this.terminal = terminal;
        this.coloured = terminal
                && host.variable("NO_COLOR").isEmpty()
                && !host.variable("TERM").equals(Optional.of("dumb"));
    }

    /** What a screen that is no terminal would show. */
    public static String textOf(Consumer<Screen> printer, int width, Host host) {
        var text = new ByteArrayOutputStream();
        try (var screen = new Screen(text, false, width, host)) {
            printer.accept(screen);
        }
        return text.toString(UTF_8);
    }

    boolean isTerminal() {
        return terminal;
    }

    int width() {
        return width;
    }

    String paint(Colour colour, String text) {
        return coloured ? "\033[" + colour.code + "m" + text + "\033[0m" : text;
    }

    public void print(String text) {
        write(stream -> stream.write((terminal ? Text.withoutHiddenMarks(text) : text).getBytes(UTF_8)));
    }

    /** A line that may quote anyone's text. */
    void line(String text) {
        print(Text.printable(text) + "\n");
    }

    void write(Write write) {
        Interrupted.check();
        try {
            if (!readerHasLeft) {
                write.to(out);
            }
        } catch (IOException e) {
            // A reader such as `head` may leave when it has seen enough.
            readerHasLeft = true;
            if (!Symptom.BROKEN_PIPE.shows(e)) {
                throw Failure.cannot("write", "the result", e);
            }
        }
    }

    @Override
    public void close() {
        write(OutputStream::flush);
    }
}
