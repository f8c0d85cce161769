package io.etcdsnapshot.doctor;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.config.EtcdSettings;
import io.etcdsnapshot.distribution.Kubeadm;
import io.etcdsnapshot.distribution.PlainEtcd;
import io.etcdsnapshot.distribution.RancherServer;
import io.etcdsnapshot.etcd.EtcdAccess;
import io.etcdsnapshot.tls.Pem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Will the certificates by which we reach etcd last? */
record CertificateCheck(EtcdSettings settings, Instant now) {
    private static final Duration NOTICE = Duration.ofDays(30);

    private record Expiry(String subject, Instant end, String cure) {
        Expiry(String subject, X509Certificate certificate, String cure) {
            this(subject, certificate.getNotAfter().toInstant(), cure);
        }
    }

    Finding run(String check) {
        List<Expiry> all = expiries();
        if (all.isEmpty()) {
            return Finding.skip(check, "no certificates are in use");
        }
        Instant soonest = all.getFirst().end();
        // A CA and a certificate have different cures, so neither may hide the other.
        String due = all.stream()
                .filter(expiry -> expiry.end().isBefore(now.plus(NOTICE)))
                .map(expiry -> expiry.subject() + (expiry.end().isBefore(now) ? " expired at " : " expires at ")
                        + expiry.end() + "; " + expiry.cure())
                .collect(joining(". Also, "));
        if (due.isEmpty()) {
            return Finding.ok(check, "all are valid until " + soonest);
        }
        return soonest.isBefore(now) ? Finding.fail(check, due) : Finding.warn(check, due);
    }

    /** The soonest first. */
    private List<Expiry> expiries() {
        EtcdAccess.Tls tls = settings.tlsInForce();
        List<Path> leaves = Stream.concat(
                        tls.identity().map(EtcdAccess.Identity::certificate).stream(), serving().stream())
                .distinct()
                .toList();
        var expiries = new ArrayList<Expiry>();
        tls.ca().ifPresent(file -> expiries.add(new Expiry("the CA in " + file, authority(file, leaves), caCure())));
        leaves.forEach(file ->
                expiries.add(new Expiry(file.toString(), Pem.certificates(file).getFirst(), leafCure(file))));
        expiries.sort(comparing(Expiry::end));
        return expiries;
    }

    private Optional<Path> serving() {
        return settings.isDiscovered() && settings.distribution() instanceof RancherServer server
                ? Optional.of(server.data().etcdTls("server-client.crt")).filter(Files::exists)
                : Optional.empty();
    }

    /** A bundle may also hold others' CAs, or an old one beside its successor. */
    private static X509Certificate authority(Path bundle, List<Path> leaves) {
        List<X509Certificate> authorities = Pem.certificates(bundle);
        var issuers = leaves.stream()
                .map(file -> Pem.certificates(file).getFirst().getIssuerX500Principal())
                .toList();
        return authorities.stream()
                .filter(authority -> issuers.contains(authority.getSubjectX500Principal()))
                .max(comparing(X509Certificate::getNotAfter))
                .orElse(authorities.getFirst());
    }

    private String caCure() {
        String byHand = "renew the CA, and give the new one to etcd and its clients";
        if (settings.tls().ca().isPresent() || settings.external().isPresent()) {
            return byHand;
        }
        return switch (settings.distribution()) {
            case RancherServer server ->
                "a restart does not renew a CA, so make a new one and load it with `" + server.distro()
                        + " certificate rotate-ca`";
            case Kubeadm _ ->
                "kubeadm does not renew a CA, so follow \"Manual Rotation of CA Certificates\" in the Kubernetes manual";
            case PlainEtcd _ -> byHand;
        };
    }

    private String leafCure(Path file) {
        String byHand = "issue a new one";
        boolean given = settings.tls()
                .identity()
                .filter(identity -> identity.certificate().equals(file))
                .isPresent();
        if (given || settings.external().isPresent()) {
            return byHand;
        }
        return switch (settings.distribution()) {
            case RancherServer server -> "restart the server, or run `" + server.distro() + " certificate rotate`";
            case Kubeadm _ -> "run `kubeadm certs renew all`";
            case PlainEtcd _ -> byHand;
        };
    }
}
