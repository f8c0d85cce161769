package io.etcdsnapshot.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.tls.Pem;
import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.ExecConfig;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.OAuthTokenProvider;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.io.FileNotFoundException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Has fabric8 read one file alone: {@code $KUBECONFIG} and proxy variables may lead to another cluster. */
record KubeconfigReader(Path file, CredentialPlugins plugins, InstantSource clock) {
    private static final String ADVICE = "give another with --kubeconfig";

    Config read() {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw Failure.of(file + " is not a usable kubeconfig (not a regular file)", ADVICE);
        }
        String text = new String(SmallFiles.read(file), UTF_8);
        var parsed = KubeConfigUtils.parseConfig(file.toFile());
        Config config = Config.empty();
        // fabric8 runs no plugin for a config that has a source of tokens.
        config.setOauthTokenProvider(() -> "");
        KubeConfigUtils.merge(config, null, parsed);
        config.setOauthTokenProvider(null);
        if (config.getCurrentContext() == null || !text.contains("server")) {
            throw Failure.of(file + " names no current context with a server", ADVICE);
        }
        userOf(config, parsed.getUsers()).ifPresent(user -> logIn(config, user));
        // fabric8 takes every PKCS#8 key for RSA.
        clientKey(config).ifPresent(key -> config.setClientKeyAlgo(key.getAlgorithm()));
        return config;
    }

    /** A parser's message may quote a line with a key in it, so only a file's name is passed on. */
    Failure unusable(RuntimeException cause) {
        Throwable root = Causes.chain(cause).getLast();
        String why = root instanceof FileNotFoundException || root instanceof FileSystemException
                ? Causes.message(root)
                : root.getClass().getSimpleName();
        return Failure.of(file + " is not a usable kubeconfig (" + why + ")", ADVICE);
    }

    private static Optional<AuthInfo> userOf(Config config, List<NamedAuthInfo> users) {
        String name = config.getCurrentContext().getContext().getUser();
        return Optional.ofNullable(users).stream()
                .flatMap(List::stream)
                .filter(user -> user.getUser() != null && user.getName().equals(name))
                .findFirst()
                .map(NamedAuthInfo::getUser);
    }

    private void logIn(Config config, AuthInfo user) {
        ExecConfig plugin = user.getExec();
        if (user.getTokenFile() != null) {
            // fabric8 passes over this key.
            Path token = file.resolveSibling(user.getTokenFile());
            Supplier<String> read = () -> new String(SmallFiles.read(token), UTF_8).strip();
            config.setOauthTokenProvider(new RenewedToken(read.get(), read, clock));
        } else if (plugin != null) {
            JsonNode credential = plugins.run(plugin, file);
            if (credential.hasNonNull("clientKeyData")) {
                config.setClientCertData(
                        credential.path("clientCertificateData").asText());
                config.setClientKeyData(credential.path("clientKeyData").asText());
            }
            config.setOauthTokenProvider(new RenewedToken(
                    credential.path("token").asText(""),
                    () -> plugins.run(plugin, file).path("token").asText(""),
                    clock));
        }
    }

    private Optional<PrivateKey> clientKey(Config config) {
        // The data is base64 in the file, and plain PEM when it comes from a credential plugin.
        return Optional.ofNullable(config.getClientKeyData())
                .map(data -> Pem.privateKey(
                        data.contains("-----")
                                ? data.getBytes(UTF_8)
                                : Base64.getMimeDecoder().decode(data),
                        file))
                .or(() -> Optional.ofNullable(config.getClientKeyFile()).map(key -> Pem.privateKey(Path.of(key))));
    }

    /** A long upload may outlast a token, so it is asked for again once it is a minute old. */
    private static final class RenewedToken implements OAuthTokenProvider {
        private static final Duration LIFE = Duration.ofMinutes(1);

        private final Supplier<String> source;
        private final InstantSource clock;
        private String token;
        private Instant asked;

        RenewedToken(String token, Supplier<String> source, InstantSource clock) {
            this.token = token;
            this.source = source;
            this.clock = clock;
            this.asked = clock.instant();
        }

        @Override
        public synchronized String getToken() {
            Instant now = clock.instant();
            if (!token.isEmpty() && asked.plus(LIFE).isBefore(now)) {
                asked = now; // Even if it fails, so that a plugin that hangs costs one wait.
                token = source.get();
            }
            return token;
        }
    }
}
