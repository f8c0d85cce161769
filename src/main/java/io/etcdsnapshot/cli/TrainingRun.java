package io.etcdsnapshot.cli;

import io.etcdsnapshot.os.ProcessEnd;
import java.util.List;

/**
 * Runs several command lines, separated by {@code ;}, in one JVM. The build records such a run to make the AOT
 * cache, which has to come from a single process.
 */
public final class TrainingRun {
    public static void main(String[] arguments) {
        Main.prepareRuntime();
        var _ = new ProcessEnd();
        var signals = Signals.interrupting(Thread.currentThread());

        int failed = 0;
        for (String line : String.join("\0", arguments).split("\0;\0", -1)) {
            int exit = Cli.ofProcess().run(List.of(line.split("\0", -1)));
            failed += exit == 0 ? 0 : 1;
        }
        if (signals.finishUnsignalled()) {
            // Only an orderly exit writes the recording.
            System.exit(failed);
        }
    }

    private TrainingRun() {}
}
