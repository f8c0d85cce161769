package io.etcdsnapshot.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.tls.Pem;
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
        pluginOf(config, parsed.getUsers()).ifPresent(plugin -> logIn(config, plugin));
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

    private static Optional<ExecConfig> pluginOf(Config config, List<NamedAuthInfo> users) {
        String name = config.getCurrentContext().getContext().getUser();
        return Optional.ofNullable(users).stream()
                .flatMap(List::stream)
                .filter(user -> user.getUser() != null && user.getName().equals(name))
                .findFirst()
                .map(user -> user.getUser().getExec());
    }

    private void logIn(Config config, ExecConfig plugin) {
        JsonNode credential = plugins.run(plugin, file);
        if (credential.hasNonNull("clientKeyData")) {
            config.setClientCertData(credential.path("clientCertificateData").asText());
            config.setClientKeyData(credential.path("clientKeyData").asText());
        }
        config.setOauthTokenProvider(new PluginToken(this, plugin, credential));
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

    /** A long upload may outlast a token, so the plugin is asked again once its answer is a minute old. */
    private static final class PluginToken implements OAuthTokenProvider {
        private static final Duration LIFE = Duration.ofMinutes(1);

        private final KubeconfigReader reader;
        private final ExecConfig plugin;
        private JsonNode credential;
        private Instant asked;

        PluginToken(KubeconfigReader reader, ExecConfig plugin, JsonNode credential) {
            this.reader = reader;
            this.plugin = plugin;
            this.credential = credential;
            this.asked = reader.clock.instant();
        }

        @Override
        public synchronized String getToken() {
            Instant now = reader.clock.instant();
            if (credential.hasNonNull("token") && asked.plus(LIFE).isBefore(now)) {
                asked = now; // Even if it fails, so that a plugin that hangs costs one wait.
                credential = reader.plugins.run(plugin, reader.file);
            }
            return credential.path("token").asText("");
        }
    }
}
