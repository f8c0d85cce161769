package io.etcdsnapshot.base;

/** Where work in progress says what it is doing. Results are returned, not logged. */
public interface Log {
    void debug(String message);

    void info(String message);

    void warn(String message);

    /** Shows how far a transfer has come. It is called often. */
    void progress(String label, long done, long total);

    /** Keeps a secret that turned up along the way out of everything printed from now on. */
    void conceal(Secret secret);
}
