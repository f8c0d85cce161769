package io.etcdsnapshot.store.blob;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Symptom;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;

/** The cause of a failure that may pass, and that says nothing of the blob. */
public final class Transient extends Exception {
    public enum Kind {
        /** It answered that it cannot serve us now. */
        BUSY(10),
        DROPPED(10),
        /** It is down, or is not the right one. */
        UNREACHABLE(5),
        /** Another connection may do better. */
        SILENT(2),
        /** The call is still in the kernel, which goes on trying by itself. */
        HUNG(1);

        final int attempts;

        Kind(int attempts) {
            this.attempts = attempts;
        }

        public Failure of(Failure failure) {
            return failure.causedBy(new Transient(this, failure));
        }
    }

    /** Those that a server's client, minio-go, retries. */
    public static final Set<Integer> BUSY_STATUSES = Set.of(408, 429, 499, 500, 502, 503, 504, 520);

    private static final List<Class<? extends IOException>> ABSENCE = List.of(
            ConnectException.class,
            NoRouteToHostException.class,
            UnknownHostException.class,
            InterruptedIOException.class,
            HttpTimeoutException.class,
            SSLHandshakeException.class,
            SSLPeerUnverifiedException.class);

    private final Kind kind;

    private Transient(Kind kind, Failure failure) {
        super(failure);
        this.kind = kind;
    }

    /** For a request that got no answer. */
    public static Failure unanswered(Failure failure) {
        if (ABSENCE.stream().anyMatch(type -> Causes.include(failure, type)) || Symptom.NOT_TLS.shows(failure)) {
            return Kind.UNREACHABLE.of(failure);
        }
        return Causes.include(failure, IOException.class) ? Kind.DROPPED.of(failure) : failure;
    }

    static Optional<Kind> kindOf(Failure failure) {
        return Causes.chain(failure).stream()
                .flatMap(cause -> cause instanceof Transient found ? Stream.of(found.kind) : Stream.empty())
                .findFirst();
    }

    public static boolean caused(Failure failure) {
        return kindOf(failure).isPresent();
    }

    /** Whether the whole store is out of reach. */
    public static boolean cutsOff(Failure failure) {
        return kindOf(failure).orElse(Kind.BUSY) != Kind.BUSY;
    }
}
