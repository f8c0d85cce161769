package io.etcdsnapshot.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.fasterxml.jackson.databind.node.TextNode;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.distribution.Distribution;
import io.etcdsnapshot.distribution.Kubeadm;
import io.etcdsnapshot.distribution.RancherServer;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.snapshot.TokenHash;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What a restore takes from the keys that were stored with its snapshot. It only fills gaps: no file is ever replaced, and
 * a node that has the cluster's token or PKI keeps its own.
 *
 * @param setup of a k3s or RKE2 server, as it will be once the files are in place
 * @param files the content of each that is to be made
 * @param token for the reset, if this node lacks it
 * @param encryptionConfig the stored one, for a kubeadm node that has no API server yet
 */
public record KeyPlacement(
        Optional<RancherService> setup,
        SortedMap<Path, byte[]> files,
        Optional<Secret> token,
        Optional<Path> encryptionConfig,
        List<Remark> remarks) {
    /** It sorts after the drop-ins that people and Rancher write. */
    private static final String DATA_DIR_DROP_IN = "zz-restored-data-dir.yaml";

    public static KeyPlacement of(Optional<KeyBundle> stored, Optional<RancherService> setup, RestoreNode target) {
        if (stored.isEmpty()) {
            return new KeyPlacement(setup, new TreeMap<>(), Optional.empty(), Optional.empty(), List.of());
        }
        KeyBundle keys = stored.get();
        boolean fits = keys.distro().equals(target.distribution().distro().id());
        return switch (target.distribution()) {
            case RancherServer server when fits -> onServer(keys, setup.orElseThrow(), server);
            case Kubeadm kubeadm when fits -> onKubeadm(keys, kubeadm, target.host());
            case Distribution _ ->
                new KeyPlacement(
                        setup,
                        new TreeMap<>(),
                        keys.token(),
                        Optional.empty(),
                        List.of(new Remark.KeysOfAnother(keys.distro())));
        };
    }

    private static KeyPlacement onServer(KeyBundle keys, RancherService now, RancherServer server) {
        Optional<String> own =
                SmallFiles.text(server.data().tokenFile()).map(Secret::new).map(TokenHash::of);
        if (own.isPresent() && own.equals(keys.token().map(TokenHash::of))) {
            return new KeyPlacement(Optional.of(now), new TreeMap<>(), Optional.empty(), Optional.empty(), List.of());
        }
        var files = new TreeMap<Path, byte[]>();
        var remarks = new ArrayList<Remark>();
        RancherService setup = now;
        SequencedMap<Path, byte[]> config = configFiles(keys, now.configFile());
        if (!config.isEmpty() && now.lacksConfigFile() && canMake(now.configFile())) {
            if (now.withConfig(config).otherDataDir().isPresent()) {
                String line = "data-dir: "
                        + Json.compact(TextNode.valueOf(server.data().path().toString())) + "\n";
                config.put(Path.of(now.configFile() + ".d", DATA_DIR_DROP_IN), line.getBytes(UTF_8));
            }
            setup = now.withConfig(config);
            files.putAll(config);
            remarks.add(new Remark.ConfigOfOldNode());
        } else if (!config.isEmpty()) {
            remarks.add(new Remark.ConfigNotUsed(now.configFile()));
        }
        fill(files, setup.tokenFile(), keys.file(KeyBundle.TOKEN));
        fill(files, setup.encryptionConfig(), keys.file(KeyBundle.ENCRYPTION_CONFIG));
        return new KeyPlacement(Optional.of(setup), files, keys.token(), Optional.empty(), remarks);
    }

    /** In the order in which the server reads them. */
    private static SequencedMap<Path, byte[]> configFiles(KeyBundle keys, Path main) {
        var files = new LinkedHashMap<Path, byte[]>();
        keys.file(KeyBundle.CONFIG).ifPresent(content -> files.put(main, content));
        keys.below(KeyBundle.DROP_INS).forEach((name, content) -> files.put(Path.of(main + ".d", name), content));
        return files;
    }

    private static KeyPlacement onKubeadm(KeyBundle keys, Kubeadm kubeadm, Host host) {
        var files = new TreeMap<Path, byte[]>();
        Path pki = kubeadm.pki();
        Optional<byte[]> authority = SmallFiles.readIfPresent(pki.resolve("ca.crt"));
        List<Remark> remarks = List.of();
        if (authority.isEmpty()) {
            keys.below(KeyBundle.PKI)
                    .forEach((name, content) -> fill(files, Optional.of(pki.resolve(name)), Optional.of(content)));
            remarks = List.of(new Remark.PkiOfOldNode(pki));
        } else if (keys.file(KeyBundle.PKI + "ca.crt")
                .filter(theirs -> !Arrays.equals(theirs, authority.get()))
                .isPresent()) {
            remarks = List.of(new Remark.OtherPki(pki));
        }

        Optional<byte[]> encryption = keys.file(KeyBundle.ENCRYPTION_CONFIG);
        Optional<Path> place = kubeadm.hasApiServer()
                ? kubeadm.encryptionConfig()
                : encryption.map(_ -> encryptionConfigPlace(keys, host));
        fill(files, place, encryption);
        return new KeyPlacement(
                Optional.empty(), files, Optional.empty(), place.filter(_ -> !kubeadm.hasApiServer()), remarks);
    }

    /** Its old place, unless that would let a stored file say where on this machine to write. */
    private static Path encryptionConfigPlace(KeyBundle keys, Host host) {
        Path home = host.system("/etc/kubernetes");
        Path old = Path.of(keys.encryptionConfigAt()).normalize();
        return old.startsWith(home) && !old.equals(home) && !old.startsWith(home.resolve("manifests"))
                ? old
                : home.resolve(KeyBundle.ENCRYPTION_CONFIG);
    }

    private static void fill(Map<Path, byte[]> files, Optional<Path> place, Optional<byte[]> content) {
        if (place.isPresent() && content.isPresent() && Files.notExists(place.get(), NOFOLLOW_LINKS)) {
            files.put(place.get(), content.get());
        }
    }

    private static boolean canMake(Path file) {
        return Files.isWritable(Trees.nearest(file));
    }

    /** A file as it will be. */
    byte[] read(Path file) {
        return Optional.ofNullable(files.get(file)).orElseGet(() -> SmallFiles.read(file));
    }

    List<PlaceKeys.KeyFile> noted() {
        return files.entrySet().stream()
                .map(file -> PlaceKeys.KeyFile.of(file.getKey(), file.getValue()))
                .toList();
    }

    /** Keeps them where a second run finds them, since that fetches nothing. */
    void prepareIn(Path work) throws IOException {
        int number = 0;
        for (byte[] content : files.values()) {
            keep(WorkDirectory.key(work, number++), content);
        }
        if (token.isPresent() && setup.isPresent()) {
            keep(WorkDirectory.token(work), token.get().reveal().getBytes(UTF_8));
        }
    }

    private static void keep(Path file, byte[] content) throws IOException {
        PrivateFiles.createDirectories(Trees.parent(file));
        PrivateFiles.replace(file, content, "rw-------");
    }
}
