package io.etcdsnapshot.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Event;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.base.Symptom;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.base.Transfer;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Terminal;
import io.etcdsnapshot.text.Text;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The two output streams. Off a terminal, messages have the line format of {@code k3s etcd-snapshot}. */
public final class Console implements Reporter {
    private static final DateTimeFormatter RFC_3339 =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ssXXX", Locale.ROOT);

    private final OutputStream stdout;
    private final OutputStream stderr;
    private final boolean terminal;
    private final Clock clock;
    private final Supplier<Optional<InputStream>> keyboard;
    private final ProgressBar bar = new ProgressBar();
    private final List<Secret> secrets = new ArrayList<>();
    private @Nullable OutputStream logFile;
    private boolean copyToStderr;
    private boolean debug;
    private boolean quiet;

    /** The keyboard is stdin, if someone sits at it. */
    public Console(
            OutputStream stdout,
            OutputStream stderr,
            boolean terminal,
            Supplier<Optional<InputStream>> keyboard,
            Clock clock) {
        this.keyboard = keyboard;
        this.stdout = stdout;
        this.stderr = stderr;
        this.terminal = terminal;
        this.clock = clock;
    }

    public static Console ofProcess(Clock clock) {
        return new Console(
                new FileOutputStream(FileDescriptor.out),
                new FileOutputStream(FileDescriptor.err),
                Terminal.isAt(2),
                () -> Terminal.isAt(0) ? Optional.of(System.in) : Optional.empty(),
                clock);
    }

    public static boolean isStdoutATerminal() {
        return Terminal.isAt(1);
    }

    public synchronized void setLevels(boolean debug, boolean quiet) {
        this.debug = debug;
        this.quiet = quiet;
    }

    /** Sends results and messages alike to a file, as {@code --log} does upstream. */
    public synchronized void redirect(OutputStream file, boolean copyToStderr) {
        this.logFile = file;
        this.copyToStderr = copyToStderr;
    }

    @Override
    public synchronized void conceal(Secret secret) {
        secrets.add(secret);
    }

    @Override
    public void report(Event event) {
        new Messages(this).tell(event);
    }

    /** For bytes that are no text, and so never go to the log. */
    public OutputStream stdout() {
        return stdout;
    }

    public synchronized Screen screen(Host host) {
        say(bar.erase());
        return new Screen(stdout, isStdoutATerminal(), widthOfStdout(host), host);
    }

    /** The room for a table that is given to {@link #print}. */
    public synchronized int width(Host host) {
        return logFile == null ? widthOfStdout(host) : Table.ANY_WIDTH;
    }

    /** A script gets whole rows, whatever {@code COLUMNS} says. */
    private static int widthOfStdout(Host host) {
        int columns = !isStdoutATerminal()
                ? 0
                : host.variable("COLUMNS")
                        .filter(text -> text.matches("\\d{1,9}"))
                        .map(Integer::valueOf)
                        .orElseGet(() -> Terminal.columnsAt(1));
        return columns == 0 ? Table.ANY_WIDTH : columns;
    }

    /** Whether messages are read by a person, and so need not keep to a server's words. */
    boolean isTerminal() {
        return terminal;
    }

    /** Prints a result. */
    public synchronized void print(String text) {
        say(bar.erase());
        try {
            requireNonNullElse(logFile, stdout)
                    .write((logFile == null && terminal && isStdoutATerminal() ? Text.withoutHiddenMarks(text) : text)
                            .getBytes(UTF_8));
        } catch (IOException e) {
            // A reader such as `head` may leave when it has seen enough.
            if (!Symptom.BROKEN_PIPE.shows(e)) {
                throw Failure.cannot("write", "the result", e);
            }
        }
        if (logFile != null && (copyToStderr || terminal)) {
            say(text);
        }
    }

    public boolean hasKeyboard() {
        return keyboard.get().isPresent();
    }

    /** Puts a question to whoever sits at the terminal. Empty if nobody does. */
    public Optional<String> ask(String question) {
        return keyboard.get().filter(_ -> terminal).map(in -> {
            say(question);
            // Reading stdin ignores an interrupt, so it gets a thread of its own.
            try (Task<String> answer = Task.start(() -> lineOf(in))) {
                return answer.join();
            }
        });
    }

    private static String lineOf(InputStream in) {
        try {
            return requireNonNullElse(new BufferedReader(new InputStreamReader(in, UTF_8)).readLine(), "")
                    .strip();
        } catch (IOException e) {
            throw Failure.cannot("read", "the answer", e);
        }
    }

    @Override
    public synchronized void debug(String message) {
        if (debug) {
            message("debug", "Debug: ", scrub(message));
        }
    }

    @Override
    public synchronized void info(String message) {
        if (!quiet) {
            message("info", "", message);
        }
    }

    @Override
    public synchronized void warn(String message) {
        message("warning", "Warning: ", message);
    }

    /** Trouble that the command went on past. */
    public synchronized void error(Failure failure) {
        message("error", "", "Error: " + failure.sentence());
        trace(failure);
    }

    public synchronized void fatal(Failure failure) {
        // Our own sentences hold no secret, and masking one that is also a word in a path would garble them.
        message("fatal", "", "Error: " + failure.sentence());
        trace(failure);
    }

    /** Something that ended the command and is no {@link Failure}. The sentence may quote a library. */
    public synchronized void fatal(String sentence, Throwable cause) {
        message("fatal", "", "Error: " + scrub(sentence));
        trace(cause);
    }

    private void trace(Throwable cause) {
        if (debug) {
            var trace = new StringWriter();
            cause.printStackTrace(new PrintWriter(trace));
            scrub(trace.toString()).lines().forEach(line -> message("debug", "", line.replace("\t", "    ")));
        }
    }

    private String scrub(String text) {
        for (Secret secret : secrets) {
            text = secret.scrub(text);
        }
        return text;
    }

    @Override
    public void progress(Transfer transfer, long done, long total) {
        if (terminal) {
            String label = switch (transfer) {
                case SAVING -> "Saving";
                case VERIFYING -> "Verifying";
                case DOWNLOADING -> "Downloading";
                case SEARCHING -> "Searching";
                case COMPARING -> "Comparing";
                case RECOVERING -> "Recovering";
            };
            synchronized (this) {
                say(
                        quiet
                                ? ""
                                : bar.draw(
                                        label, done, total, transfer.countsObjects() ? String::valueOf : Text::bytes));
            }
        }
    }

    private void message(String level, String prefix, String text) {
        String quoted = Text.printable(text.replace("\\", "\\\\").replace("\"", "\\\""));
        String line = "time=\"" + timestamp(clock.instant(), clock.getZone()) + "\" level=" + level + " msg=\"" + quoted
                + "\"\n";
        boolean logged = logFile != null && write(logFile, line);
        if (terminal) {
            say(bar.erase() + prefix + Text.printable(text) + "\n");
        } else if (!logged || copyToStderr) {
            say(line);
        }
    }

    private void say(String text) {
        if (!text.isEmpty()) {
            var _ = write(stderr, text); // A backup must not fail for want of a place to talk about it.
        }
    }

    private static boolean write(OutputStream out, String text) {
        try {
            out.write(text.getBytes(UTF_8));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    public static String timestamp(Instant time, ZoneId zone) {
        return RFC_3339.format(time.atZone(zone));
    }
}
