package io.etcdsnapshot.base;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.FileSystemException;
import java.util.regex.Pattern;

/**
 * Trouble that the kernel, a TLS library, etcd or S3 tells apart only in words, with no type or code of its own. This is the
 * one place that branches on such words. Our own failures are never read.
 */
public enum Symptom {
    BROKEN_PIPE("broken pipe"),
    DISK_FULL("no space left on device"),
    PERMISSION_DENIED("permission denied"),

    CONNECTION_REFUSED("connection refused"),
    SHARE_HAS_GONE("stale file handle|endpoint is not connected|connection abort|host is down|connection timed out"),
    NO_SUCH_FILE("no such file"),
    SOCKET_PATH_TOO_LONG("path too long"),
    NO_ROUTE("unreachable|no route|timed out|unsupported|cannot assign"),

    NOT_TLS("wrong_version_number|unrecognized ssl message|plaintext connection"),
    /** All that a server says when it cannot sign in any way that we offered. */
    NOTHING_IN_COMMON("handshake_failure"),
    WRONG_HOST_NAME("subject alternative|no name matching"),
    CLIENT_CERTIFICATE_REFUSED("bad_certificate|certificate_required|unknown_ca|certificate_expired|decrypt_error"),
    /** A reset leaves no TLS error behind, but gRPC then names the handler that was still negotiating. */
    HANDSHAKE_UNFINISHED("clienttlshandler"),

    BUCKET_HAS_NO_LOCKS("missing object ?lock ?configuration|object lock.* not enabled"),

    ETCD_ANSWERED("etcdserver:"),
    ETCD_HAS_NO_LEADER("etcdserver: no leader"),
    ETCD_HAS_COMPACTED("required revision has been compacted"),
    ETCD_HAS_NO_LOGINS("authentication is not enabled"),
    ETCD_REFUSED_LOGIN("authentication failed"),
    ETCD_WANTS_ANOTHER_USER("permission denied|user name is empty|user (name )?not found|auth token");

    private final String phrases;

    Symptom(String phrases) {
        this.phrases = phrases;
    }

    /** Whether the error, or any that it wraps, tells of this. */
    public boolean shows(Throwable error) {
        Pattern pattern = Pattern.compile(phrases, Pattern.CASE_INSENSITIVE);
        return Causes.chain(error).stream().map(Symptom::wordsOf).anyMatch(pattern.asPredicate());
    }

    /** A file's name is the operator's own text, and says nothing of the error. */
    private static String wordsOf(Throwable error) {
        return error instanceof FileSystemException e ? requireNonNullElse(e.getReason(), "") : Causes.message(error);
    }
}
