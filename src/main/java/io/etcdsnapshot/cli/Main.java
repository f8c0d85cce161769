package io.etcdsnapshot.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.os.Helper;
import io.etcdsnapshot.os.ProcessEnd;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.TooManyListenersException;

/** The process around {@link Cli}: its streams and its exit. */
public final class Main {
    // TrainingRun must use every class of ours that this does: one outside the AOT cache costs the opening of the jar.
    public static void main(String[] arguments) {
        readyTheDecompressor();
        prepareRuntime();
        if (List.of(arguments).equals(List.of(Helper.ARGUMENT))) {
            Helper.serve();
        }
        var ending = new ProcessEnd();
        var signals = Signals.interrupting(Thread.currentThread());

        int exit = Cli.ofProcess().run(List.of(arguments));
        if (signals.finishUnsignalled()) {
            ending.now(exit);
        }
    }

    /**
     * The JVM sets up the decompressor of its runtime image, without a lock, for the first class that the AOT cache
     * lacks. Two threads that get there together crash it. So this one goes first, with a class that no training run loads.
     */
    private static void readyTheDecompressor() {
        var _ = TooManyListenersException.class;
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
