package io.etcdsnapshot.base;

import java.util.function.Supplier;

/** Work whose result takes over something that has to be closed. If the work fails, that is closed at once. */
public final class Handover {
    public static <T> T of(AutoCloseable resource, Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException | Error e) {
            try {
                resource.close();
            } catch (Exception alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            throw e;
        }
    }

    private Handover() {}
}
