package io.etcdsnapshot.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.os.ProcessEnd;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The process around {@link Cli}: its streams, its signals and its exit. */
public final class Main {
    /** How long an interrupted command has to clean up. */
    private static final Duration GRACE = Duration.ofSeconds(10);

    public static void main(String[] arguments) {
        prepareRuntime();
        var ending = new ProcessEnd();

        Thread command = Thread.currentThread();
        var finished = new CountDownLatch(1);
        // After a signal the JVM runs this hook, and then exits with 130 or 143.
        var onSignal = new Thread(() -> {
            command.interrupt();
            try {
                var _ = finished.await(GRACE.toSeconds(), TimeUnit.SECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        Runtime.getRuntime().addShutdownHook(onSignal);

        ExitCode exit = Cli.ofProcess().run(List.of(arguments));
        finished.countDown();
        if (onSignal.getState() == Thread.State.NEW) {
            ending.now(exit.code());
        }
    }

    static void prepareRuntime() {
        // Our console writes to the descriptors themselves. Whatever else would print is a library's noise.
        var nowhere = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);
        System.setOut(nowhere);
        System.setErr(nowhere);
        // Starting a client keeps a carrier thread busy. With one per core, it would hold up the others.
        System.setProperty("jdk.virtualThreadScheduler.parallelism", "16");
        // picocli would load the JDBC and time classes, to offer converters that we do not use.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        // TLS libraries wrap our keys in key stores that never leave memory, so stretching their passwords is waste.
        System.setProperty("keystore.pkcs12.keyPbeIterationCount", "1");
    }

    private Main() {}
}
