package io.etcdsnapshot.etcd;

import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Symptom;
import io.etcdsnapshot.text.Text;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.netty.handler.ssl.NotSslRecordException;
import java.net.BindException;
import java.net.SocketException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;

/** Turns what gRPC reports into the failure that an operator needs. */
final class Diagnosis {
    static Failure ofConnecting(StatusRuntimeException error, Endpoint endpoint, EtcdAccess access) {
        Interrupted.check();
        String etcd = "etcd at " + endpoint;
        Status status = error.getStatus();
        String startIt = access.discovered()
                ? "it is not running, so start the server first"
                : "check that it is running and listens there";
        if (Symptom.CONNECTION_REFUSED.shows(error)) {
            return Failure.of(etcd + " refused the connection", startIt, new Outage(error));
        } else if (endpoint.socket().isPresent() && Symptom.NO_SUCH_FILE.shows(error)) {
            return Failure.of(
                    "etcd's socket " + endpoint.socket().get() + " does not exist", startIt, new Outage(error));
        } else if (Symptom.ETCD_HAS_NO_LEADER.shows(error)) {
            return Failure.of(
                    etcd + " has no leader, and without one it cannot log --user in",
                    "bring a majority of the members back, or use a client certificate whose common name is a root user",
                    new Outage(error));
        } else if (status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
            return Failure.of(
                    etcd + " did not answer within "
                            + Text.duration(access.timeouts().dial()),
                    "it is frozen, out of reach, or still waiting for the other members",
                    new Outage(error));
        } else if (Causes.include(error, SocketException.class) && Symptom.NO_ROUTE.shows(error)) {
            return Failure.of(
                    etcd + " is out of reach (" + Causes.rootMessage(error) + ")",
                    "check the address",
                    new Outage(error));
        } else if (endpoint.socket().isPresent() && Symptom.SOCKET_PATH_TOO_LONG.shows(error)) {
            return Failure.of(
                    "the path of " + etcd + " is too long for a socket", "name it by a relative path or a link", error);
        } else if (endpoint.socket().isPresent() && Causes.include(error, BindException.class)) {
            return Failure.of("cannot connect to " + etcd + ": permission denied", "run this command with sudo", error);
        } else if (Causes.include(error, NotSslRecordException.class) || Symptom.NOT_TLS.shows(error)) {
            return Failure.of(etcd + " does not speak TLS", toPlainText(endpoint), error);
        } else if (Causes.include(error, CertificateException.class)) {
            return ofServerCertificate(error, endpoint, access.tls());
        } else if (status.getCause() == null && Symptom.ETCD_ANSWERED.shows(error)) {
            return ofCall(status, endpoint);
        } else if (!endpoint.tls()) {
            return Failure.of(
                    etcd + " closed the connection",
                    "if it expects TLS, use " + (endpoint.socket().isPresent() ? "unixs" : "https")
                            + ":// with --cacert, --cert and --key",
                    error);
        }
        return ofClosedTls(error, endpoint, access.tls());
    }

    private static String toPlainText(Endpoint endpoint) {
        return endpoint.socket().isPresent()
                ? "use unix:// in --endpoints, with no --cacert, --cert or --key"
                : "use http:// in --endpoints";
    }

    /** Under TLS 1.3 a refusal comes after the handshake, and often shows only as a closed connection. */
    private static Failure ofClosedTls(Throwable error, Endpoint endpoint, EtcdAccess.Tls tls) {
        Optional<EtcdAccess.Identity> mismatched =
                tls.identity().filter(identity -> !identity.read().isPair());
        if (mismatched.isPresent()) {
            return Failure.of(
                    "the key in " + mismatched.get().key() + " does not belong to the first certificate in "
                            + mismatched.get().certificate(),
                    "give a --cert and --key that were made together",
                    error);
        }
        String etcd = "etcd at " + endpoint;
        boolean alert = Symptom.CLIENT_CERTIFICATE_REFUSED.shows(error);
        if (!alert && duringHandshake(error)) {
            return Failure.of(
                    etcd + " hung up during the TLS handshake",
                    "if it does not speak TLS, " + toPlainText(endpoint),
                    error);
        }
        String refused = etcd + (alert ? " refused" : " closed the connection, and probably refused");
        return tls.identity()
                .map(identity -> Failure.of(
                        refused + " the client certificate " + identity.certificate(),
                        "check that etcd's CA signed it for client use, that it has not expired, and that etcd allows its name",
                        error))
                .orElseGet(() -> Failure.of(
                        refused + " us for want of a client certificate", "give one with --cert and --key", error));
    }

    private static boolean duringHandshake(Throwable error) {
        return Symptom.HANDSHAKE_UNFINISHED.shows(error)
                || Causes.chain(error).stream()
                        .flatMap(layer -> Stream.of(layer.getSuppressed()))
                        .anyMatch(SSLHandshakeException.class::isInstance);
    }

    private static Failure ofServerCertificate(Throwable error, Endpoint endpoint, EtcdAccess.Tls tls) {
        String certificate = "the certificate of etcd at " + endpoint;
        if (Causes.include(error, CertificateExpiredException.class)
                || Causes.include(error, CertificateNotYetValidException.class)) {
            return Failure.of(
                    certificate + " has expired or is not valid yet",
                    "renew it, or correct this machine's clock",
                    error);
        } else if (Symptom.WRONG_HOST_NAME.shows(error)) {
            return Failure.of(
                    certificate + " is not made out to " + endpoint.certifiedAs(),
                    "put a name that it carries in --endpoints",
                    error);
        }
        String trusted = tls.ca().map(ca -> "the CA in " + ca).orElse("a CA that this system trusts");
        return Failure.of(certificate + " is not signed by " + trusted, "name etcd's own CA with --cacert", error);
    }

    /** Explains an error on a connection that has worked. */
    static Failure ofCall(Status status, Endpoint endpoint) {
        Interrupted.check();
        Throwable error = status.asException();
        String etcd = "etcd at " + endpoint;
        String said = requireNonNullElse(
                        status.getDescription(), status.getCode().name())
                .replace("etcdserver: ", "");
        if (Symptom.ETCD_REFUSED_LOGIN.shows(error)) {
            return Failure.of(etcd + " refused the user name or password", "check --user", error);
        } else if (Symptom.ETCD_WANTS_ANOTHER_USER.shows(error)) {
            return Failure.of(
                    etcd + " denied the request (" + said + ")",
                    endpoint.tls()
                            ? "it wants a user that it knows, with the root role, and without --user that is the common name (CN) of the client certificate"
                            : "name a user with the root role in --user",
                    error);
        }
        return switch (status.getCode()) {
            case DEADLINE_EXCEEDED ->
                Failure.of(
                        etcd + " did not answer in time",
                        "check that it has a leader, or raise --command-timeout",
                        error);
            case UNAVAILABLE, INTERNAL ->
                Failure.of(
                        "lost the connection to " + etcd + " (" + said + ")", "check that it is still running", error);
            default -> Failure.of(etcd + " failed the request (" + said + ")", "see its log", error);
        };
    }

    private Diagnosis() {}
}
