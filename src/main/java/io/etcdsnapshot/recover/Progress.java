package io.etcdsnapshot.recover;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.base.Transfer;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;

/** Does one step for each of many objects, side by side, and moves a progress bar. */
final class Progress {
    /** Enough to hide a slow link's delay, and far from what an API server would turn away. */
    private static final int WIDTH = 32;

    private final Reporter reporter;
    private final Transfer transfer;
    private final long total;
    private final AtomicLong done = new AtomicLong();

    Progress(Reporter reporter, Transfer transfer, long total) {
        this.reporter = reporter;
        this.transfer = transfer;
        this.total = total;
    }

    <T> void forEach(List<T> items, Consumer<T> step) {
        var _ = map(items, item -> {
            step.accept(item);
            return item;
        });
    }

    <T, R> List<R> map(List<T> items, Function<T, R> step) {
        return Task.map(items, WIDTH, item -> {
            Interrupted.check();
            R result = step.apply(item);
            synchronized (this) {
                reporter.progress(transfer, done.incrementAndGet(), total);
            }
            return result;
        });
    }
}
