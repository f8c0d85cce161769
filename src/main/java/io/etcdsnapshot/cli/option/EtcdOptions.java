package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.cli.flag.Affects;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.Conversions;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.EtcdSettings;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.distribution.Distribution;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.etcd.EtcdAccess;
import io.etcdsnapshot.text.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** etcdctl's flags. */
@Affects(Concern.ETCD)
public final class EtcdOptions {
    @Option(
            names = "--endpoints",
            paramLabel = "URLS",
            converter = Urls.class,
            description = "etcd's addresses, separated by commas and tried in turn.")
    @Source(file = InFile.ON_PLAIN_ETCD, variables = "ETCDCTL_ENDPOINTS", masked = Source.Masked.LOGIN_IN_URL)
    private Optional<String> endpoints = Optional.empty();

    @Option(names = "--cacert", paramLabel = "FILE", description = "The CA that signed etcd's certificate.")
    @Source(file = InFile.ON_PLAIN_ETCD, variables = "ETCDCTL_CACERT")
    private Optional<Path> ca = Optional.empty();

    @Option(names = "--cert", paramLabel = "FILE", description = "The client certificate.")
    @Source(file = InFile.ON_PLAIN_ETCD, variables = "ETCDCTL_CERT")
    private Optional<Path> certificate = Optional.empty();

    @Option(
            names = "--key",
            paramLabel = "FILE",
            description = "The client's private key: RSA, EC or Ed25519, in SEC1, PKCS#1 or PKCS#8 form.")
    @Source(file = InFile.ON_PLAIN_ETCD, variables = "ETCDCTL_KEY")
    private Optional<Path> key = Optional.empty();

    @Option(names = "--user", paramLabel = "NAME[:PASSWORD]", description = "An etcd user with the root role.")
    @Source(file = InFile.ON_PLAIN_ETCD, variables = "ETCDCTL_USER", masked = Source.Masked.AFTER_COLON)
    private Optional<String> user = Optional.empty();

    @Option(names = "--password", paramLabel = "PASSWORD", description = "The password of --user.")
    @Source(file = InFile.ON_PLAIN_ETCD, variables = "ETCDCTL_PASSWORD")
    private Optional<Secret> password = Optional.empty();

    @Option(names = "--insecure-skip-tls-verify", description = "Accept any certificate from etcd.")
    @Source(file = InFile.ON_PLAIN_ETCD, variables = "ETCDCTL_INSECURE_SKIP_TLS_VERIFY")
    private boolean skipVerify;

    @Option(
            names = "--dial-timeout",
            paramLabel = "DURATION",
            defaultValue = "10s",
            description = "How long etcd may take to answer at first.")
    @Source(variables = "ETCDCTL_DIAL_TIMEOUT")
    private Duration dial = Duration.ZERO;

    @Option(
            names = "--command-timeout",
            paramLabel = "DURATION",
            defaultValue = "5s",
            description = "The limit on each short request. It does not limit the snapshot.")
    @Source(variables = "ETCDCTL_COMMAND_TIMEOUT")
    private Duration command = Duration.ZERO;

    @Option(
            names = "--idle-timeout",
            paramLabel = "DURATION",
            defaultValue = "20s",
            description = "How long etcd may send nothing in the middle of a snapshot.")
    private Duration idle = Duration.ZERO;

    EtcdSettings settings(Distribution distribution) {
        if (certificate.isPresent() != key.isPresent()) {
            throw Failure.usage("--cert and --key go together", "give both");
        }
        return new EtcdSettings(
                distribution,
                endpoints.map(Text::commaSeparated).orElse(List.of()),
                new EtcdAccess.Tls(
                        ca, certificate.map(file -> new EtcdAccess.Identity(file, key.orElseThrow())), skipVerify),
                user.map(this::login),
                new EtcdAccess.Timeouts(
                        limit("--dial-timeout", dial),
                        limit("--command-timeout", command),
                        limit("--idle-timeout", idle)));
    }

    private EtcdAccess.Login login(String name) {
        if (password.isPresent()) {
            return new EtcdAccess.Login(name, password.get());
        }
        String[] parts = name.split(":", 2);
        if (parts.length < 2) {
            throw Failure.usage("--user needs a password", "give NAME:PASSWORD, --password or ETCDCTL_PASSWORD");
        }
        return new EtcdAccess.Login(parts[0], new Secret(parts[1]));
    }

    private static Duration limit(String flag, Duration limit) {
        if (limit.isZero()) {
            throw Failure.usage(flag + " must be more than 0");
        }
        return limit;
    }

    /** Only checks them: whether a bare host means TLS depends on other options. */
    static final class Urls implements Conversions.Converter<String> {
        @Override
        public String convert(String list) {
            List<String> urls = Text.commaSeparated(list);
            if (urls.isEmpty()
                    || urls.stream()
                            .anyMatch(url -> Endpoint.ofClientUrl(url, true).isEmpty())) {
                throw new TypeConversionException(
                        "URLs such as https://127.0.0.1:2379 or unix:///run/etcd.sock, separated by commas");
            }
            return list;
        }
    }
}
