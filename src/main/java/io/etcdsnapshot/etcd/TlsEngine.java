package io.etcdsnapshot.etcd;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Symptom;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.tls.ClientIdentity;
import io.etcdsnapshot.tls.Pem;
import io.etcdsnapshot.tls.Trust;
import io.grpc.netty.GrpcSslContexts;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.security.cert.CertificateException;
import java.util.Optional;
import javax.net.ssl.SSLException;

/** What speaks TLS to etcd. */
enum TlsEngine {
    /** BoringSSL, where it is shipped. Netty cannot have it accept a server's P-521 key, or use Ed25519 at all. */
    FAST,
    /** The JDK's own, which takes every key that etcdctl does. */
    THOROUGH;

    /** Nothing tells beforehand what keys the server and its CA have, so only a failed handshake shows the need. */
    boolean mayBeToBlameFor(Throwable error) {
        return this == FAST
                && (Symptom.NOTHING_IN_COMMON.shows(error) || Causes.include(error, CertificateException.class));
    }

    SslContext context(EtcdAccess.Tls tls, Host host) {
        Optional<ClientIdentity> identity = tls.identity().map(EtcdAccess.Identity::read);
        SslContextBuilder context =
                this == THOROUGH || identity.filter(ClientIdentity::isEd25519).isPresent()
                        ? GrpcSslContexts.configure(SslContextBuilder.forClient(), SslProvider.JDK)
                        : GrpcSslContexts.forClient();
        if (tls.skipVerify()) {
            context.trustManager(InsecureTrustManagerFactory.INSTANCE);
        } else {
            context.trustManager(tls.ca()
                    .map(file -> Trust.only(Pem.certificates(file)))
                    .orElseGet(() -> Trust.system(host.environment())));
        }
        identity.ifPresent(context::keyManager);
        try {
            return context.build();
        } catch (SSLException | IllegalArgumentException e) {
            throw Failure.of(
                    "the client certificate and key for etcd cannot be used (" + Causes.rootMessage(e) + ")",
                    "check --cert and --key",
                    e);
        }
    }
}
