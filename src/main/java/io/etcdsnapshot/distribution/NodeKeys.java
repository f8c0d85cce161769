package io.etcdsnapshot.distribution;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import io.etcdsnapshot.text.Yaml;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Gathers what a restore needs and a snapshot lacks. It only reads. */
public final class NodeKeys {
    private final SortedMap<String, byte[]> files = new TreeMap<>();
    private String encryptionConfigAt = "";
    private long size;

    private NodeKeys() {}

    /**
     * Empty for a plain etcd, which has nothing of the kind.
     *
     * @param token the one that the operator gave
     */
    public static Optional<KeyBundle> of(Distribution distribution, Optional<Secret> token, Reporter reporter) {
        var keys = new NodeKeys();
        switch (distribution) {
            case RancherServer server -> keys.addServer(server, token.or(() -> server.token(reporter)));
            case Kubeadm kubeadm -> keys.addKubeadm(kubeadm);
            case PlainEtcd _ -> {
                return Optional.empty();
            }
        }
        return Optional.of(new KeyBundle(distribution.distro().id(), keys.files, keys.encryptionConfigAt));
    }

    private void addServer(RancherServer server, Optional<Secret> token) {
        Secret found = token.orElseThrow(() ->
                Failure.of("there is no server token in " + server.data().tokenFile(), "give it with --etcd-token"));
        add(KeyBundle.TOKEN, (found.reveal().strip() + "\n").getBytes(UTF_8));

        ServerConfig config = server.servicesConfig();
        for (Path file : config.files()) {
            boolean dropIn = !config.main().equals(Optional.of(file));
            add(dropIn ? KeyBundle.DROP_INS + file.getFileName() : KeyBundle.CONFIG, withoutStores(file));
        }
        server.operatorsEncryptionConfig(config).ifPresent(this::addEncryptionConfig);
    }

    /** One store's identity must not give away the keys of the others. */
    private static byte[] withoutStores(Path file) {
        byte[] content = SmallFiles.read(file);
        List<Map.Entry<String, Yaml>> entries = Yaml.of(file, content).entries();
        Predicate<Map.Entry<String, Yaml>> isOurs = entry -> entry.getKey().matches(ServerConfig.STORES + "\\+?");
        if (entries.stream().noneMatch(isOurs)) {
            return content;
        }
        return entries.stream()
                .filter(not(isOurs))
                .map(entry -> {
                    ArrayNode values = Json.array(
                            entry.getValue().items().stream().map(Yaml::text).toList());
                    return entry.getKey() + ": "
                            + Json.compact(entry.getValue().isCollection() ? values : values.get(0)) + "\n";
                })
                .collect(joining())
                .getBytes(UTF_8);
    }

    private void addKubeadm(Kubeadm kubeadm) {
        Path pki = kubeadm.pki();
        try (Stream<Path> below = Files.walk(pki, FileVisitOption.FOLLOW_LINKS)) {
            below.filter(Files::isRegularFile)
                    .forEach(file -> add(KeyBundle.PKI + pki.relativize(file), SmallFiles.read(file)));
        } catch (IOException e) {
            throw Failure.cannot("read", pki, e);
        } catch (UncheckedIOException e) {
            throw Failure.cannot("read", pki, requireNonNull(e.getCause()));
        }
        if (files.isEmpty()) {
            throw Failure.of("there are no certificates in " + pki);
        }
        kubeadm.encryptionConfig().ifPresent(this::addEncryptionConfig);
    }

    private void addEncryptionConfig(Path file) {
        add(KeyBundle.ENCRYPTION_CONFIG, SmallFiles.read(file));
        encryptionConfigAt = file.toString();
    }

    private void add(String name, byte[] content) {
        files.put(name, content);
        size += content.length;
        if (files.size() > KeyBundle.MOST_FILES || size > KeyBundle.LARGEST) {
            throw Failure.of("they are past the limit of " + KeyBundle.MOST_FILES + " files or "
                    + Text.bytes(KeyBundle.LARGEST));
        }
    }
}
