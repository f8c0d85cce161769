package io.etcdsnapshot.os;

/** Keeps a long job's memory flat. Our collector would let old garbage pile up to the heap's limit before it looked at any. */
public final class Heap {
    private static final long SLACK = 32 << 20;

    private static long live;

    /** It costs next to nothing unless there is much to free. */
    public static synchronized void trim() {
        if (used() > live + Math.max(SLACK, live / 2)) {
            System.gc();
            live = used();
        }
    }

    private static long used() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    private Heap() {}
}
