package io.etcdsnapshot.etcd;

import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.text.Text;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.netty.handler.ssl.NotSslRecordException;
import java.net.SocketException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;

/** Turns what gRPC reports into the sentence that an operator needs. */
final class Diagnosis {
    static Failure ofConnecting(StatusRuntimeException error, Endpoint endpoint, EtcdAccess access) {
        Interrupted.check();
        return Failure.of(explain(error, endpoint, access), error);
    }

    private static String explain(StatusRuntimeException error, Endpoint endpoint, EtcdAccess access) {
        String etcd = "etcd at " + endpoint;
        if (Causes.mention(error, "connection refused")) {
            return etcd + " refused the connection; "
                    + (access.discovered()
                            ? "it is not running, so start the server first"
                            : "check that it is running and listens there");
        } else if (error.getStatus().getCode() == Status.Code.DEADLINE_EXCEEDED) {
            return etcd + " did not answer within "
                    + Text.duration(access.timeouts().dial())
                    + "; it is frozen, out of reach, or still waiting for the other members";
        } else if (Causes.include(error, SocketException.class)
                && Causes.mention(error, "unreachable", "no route", "timed out", "unsupported", "cannot assign")) {
            return etcd + " is out of reach (" + Causes.rootMessage(error) + "); check the address";
        } else if (Causes.include(error, NotSslRecordException.class)
                || Causes.mention(error, "wrong_version_number")) {
            return etcd + " does not speak TLS; use http:// in --endpoints";
        } else if (Causes.include(error, CertificateException.class)) {
            return "the certificate of " + etcd + whyNotTrusted(error, endpoint, access.tls());
        } else if (error.getStatus().getCode() != Status.Code.UNAVAILABLE
                && error.getStatus().getCause() == null
                && Causes.mention(error, "etcdserver:")) {
            return ofCall(error.getStatus(), endpoint).sentence();
        } else if (!endpoint.tls()) {
            return etcd + " closed the connection; if it expects TLS, use https:// with --cacert, --cert and --key";
        }
        // Under TLS 1.3 a refusal comes after the handshake, and often shows only as a closed connection.
        boolean alert = Causes.mention(
                error, "bad_certificate", "certificate_required", "unknown_ca", "certificate_expired", "decrypt_error");
        if (!alert && duringHandshake(error)) {
            return etcd + " hung up during the TLS handshake; if it does not speak TLS, use http:// in --endpoints";
        }
        String refused = etcd + (alert ? " refused" : " closed the connection, and probably refused");
        return access.tls()
                .identity()
                .map(identity -> refused + " the client certificate " + identity.certificate()
                        + "; check that etcd's CA signed it, that it has not expired and that the key is its own")
                .orElse(refused + " us for want of a client certificate; give one with --cert and --key");
    }

    private static boolean duringHandshake(Throwable error) {
        // A reset leaves no TLS error behind, but gRPC then names the handler that was still negotiating.
        return Causes.mention(error, "clienttlshandler")
                || Causes.chain(error).stream()
                        .flatMap(layer -> Stream.of(layer.getSuppressed()))
                        .anyMatch(SSLHandshakeException.class::isInstance);
    }

    private static String whyNotTrusted(Throwable error, Endpoint endpoint, EtcdAccess.Tls tls) {
        if (Causes.include(error, CertificateExpiredException.class)
                || Causes.include(error, CertificateNotYetValidException.class)) {
            return " has expired or is not valid yet; renew it, or correct this machine's clock";
        } else if (Causes.mention(error, "subject alternative", "no name matching")) {
            return " is not made out to " + endpoint.certifiedAs() + "; put a name that it carries in --endpoints";
        }
        return " is not signed by " + tls.ca().map(ca -> "the CA in " + ca).orElse("a CA that this system trusts")
                + "; name etcd's own CA with --cacert";
    }

    /** Explains an error on a connection that has worked. */
    static Failure ofCall(Status status, Endpoint endpoint) {
        Interrupted.check();
        String said = requireNonNullElse(
                        status.getDescription(), status.getCode().name())
                .replace("etcdserver: ", "");
        String etcd = "etcd at " + endpoint;
        String sentence;
        if (said.contains("authentication failed")) {
            sentence = etcd + " refused the user name or password; check --user";
        } else if (said.contains("permission denied")
                || said.contains("user name is empty")
                || said.contains("user name not found")
                || said.contains("auth token")) {
            sentence = etcd + " denied the request (" + said + "); name a user with the root role in --user";
        } else if (status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
            sentence = etcd + " did not answer in time; check that it has a leader, or raise --command-timeout";
        } else if (status.getCode() == Status.Code.UNAVAILABLE || status.getCode() == Status.Code.INTERNAL) {
            sentence = "lost the connection to " + etcd + " (" + said + "); check that it is still running";
        } else {
            sentence = etcd + " failed the request (" + said + "); see its log";
        }
        return Failure.of(sentence, status.asException());
    }

    private Diagnosis() {}
}
