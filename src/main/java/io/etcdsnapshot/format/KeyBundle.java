package io.etcdsnapshot.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.snapshot.KeysFile;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.text.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/**
 * What a restore needs and a snapshot lacks. It is stored as a zip inside an age file.
 *
 * @param distro the id of the one that they are from
 * @param files by their path in the zip, which never leads out of the directory that it is unpacked in
 * @param encryptionConfigAt where {@link #ENCRYPTION_CONFIG} lay on its node, or empty
 */
public record KeyBundle(String distro, SortedMap<String, byte[]> files, String encryptionConfigAt) {
    public static final String TOKEN = "token";
    public static final String CONFIG = "config.yaml";
    public static final String DROP_INS = "config.yaml.d/";
    public static final String PKI = "pki/";
    public static final String ENCRYPTION_CONFIG = "encryption-config.yaml";

    public static final int MOST_FILES = 500;
    public static final int LARGEST = 4 << 20;

    private static final String MANIFEST = "keys.json";
    private static final int VERSION = 1;

    public Optional<byte[]> file(String name) {
        return Optional.ofNullable(files.get(name));
    }

    /** The files below a directory, by their path from there. */
    public SortedMap<String, byte[]> below(String directory) {
        var found = new TreeMap<String, byte[]>();
        files.subMap(directory, directory + Character.MAX_VALUE)
                .forEach((name, content) -> found.put(name.substring(directory.length()), content));
        return found;
    }

    public Optional<Secret> token() {
        return file(TOKEN).map(text -> new Secret(new String(text, UTF_8).strip()));
    }

    public KeysFile encryptTo(Recipients recipients) {
        ObjectNode manifest = Json.object().put("version", VERSION).put("distro", distro);
        Json.putUnlessEmpty(manifest, "encryptionConfigAt", encryptionConfigAt);
        var entries = new TreeMap<>(files);
        entries.put(MANIFEST, Json.indented(manifest).getBytes(UTF_8));
        try {
            var zipped = new ByteArrayOutputStream();
            try (var zip = new ZipOutputStream(zipped)) {
                for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                    zip.putNextEntry(new ZipEntry(entry.getKey()));
                    zip.write(entry.getValue());
                }
            }
            var stored = new ByteArrayOutputStream();
            var _ = recipients.encrypt(stored, new ByteArrayInputStream(zipped.toByteArray())::transferTo);
            return new KeysFile(stored.toByteArray());
        } catch (IOException e) {
            throw Failure.cannot("encrypt", "the node's keys", e);
        }
    }

    /** Anyone who knows a public key can make such a file, so its names and sizes are not trusted. */
    public static KeyBundle open(KeysFile stored, Identities identities) throws IOException {
        SortedMap<String, byte[]> files =
                identities.decrypt(new ByteArrayInputStream(stored.bytes()), KeyBundle::unzip);
        JsonNode manifest = Json.parse(requireNonNullElse(files.remove(MANIFEST), new byte[0]));
        if (manifest.path("version").asInt() != VERSION) {
            throw new Damaged("its " + MANIFEST + " is garbled, or of a later release");
        }
        return new KeyBundle(
                manifest.path("distro").asText(),
                files,
                manifest.path("encryptionConfigAt").asText());
    }

    private static SortedMap<String, byte[]> unzip(InputStream in) throws IOException {
        var files = new TreeMap<String, byte[]>();
        int room = LARGEST + (64 << 10);
        try (var zip = new ZipInputStream(in)) {
            for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
                byte[] content = zip.readNBytes(room + 1);
                room -= content.length;
                if (!isInside(entry.getName())) {
                    throw new Damaged("it has a file named \"" + entry.getName() + "\", which is no plain path");
                } else if (room < 0 || files.size() > MOST_FILES || files.put(entry.getName(), content) != null) {
                    throw new Damaged("it has more files or bytes than a node's keys may");
                }
            }
        } catch (ZipException | EOFException | IllegalArgumentException e) {
            throw new Damaged("its zip data is damaged", e);
        }
        return files;
    }

    private static boolean isInside(String name) {
        return Stream.of(name.split("/", -1)).allMatch(SnapshotName::isFileName) && !name.contains("\0");
    }
}
