package io.etcdsnapshot.cli.output;

import java.util.function.LongFunction;

/** One line on a terminal that is drawn over and over. It returns the text to send there, often none. */
final class ProgressBar {
    private static final String ERASE_LINE = "\r\033[K";
    private static final long REDRAW_NANOS = 100_000_000;
    private static final int WIDTH = 24;

    private boolean showing;
    private long drawn;

    String draw(String label, long done, long total, LongFunction<String> amount) {
        long now = System.nanoTime();
        if (done >= total) {
            return erase();
        } else if (showing && now - drawn < REDRAW_NANOS) {
            return "";
        }
        showing = true;
        drawn = now;
        int filled = (int) (WIDTH * done / total);
        return ERASE_LINE + label + " [" + "=".repeat(filled) + " ".repeat(WIDTH - filled) + "] " + 100 * done / total
                + "%  " + amount.apply(done) + " of " + amount.apply(total);
    }

    String erase() {
        String text = showing ? ERASE_LINE : "";
        showing = false;
        return text;
    }
}
