package io.etcdsnapshot.distribution;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.text.GoValues;
import io.etcdsnapshot.text.Setting;
import io.etcdsnapshot.text.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.stream.Stream;

/** A config file and its drop-ins, merged as the server merges them. */
public final class ServerConfig {
    /**
     * A file that should have been there, so that settings may be lacking.
     *
     * @param namedBy the variable or link that points to it
     */
    public record Missing(Path file, String namedBy) {}

    /** The one key of our own whose value is a mapping. */
    public static final String STORES = "stores";

    /** In the order of each key's last mention. */
    private final SequencedMap<String, List<Yaml>> values = new LinkedHashMap<>();

    private final SequencedMap<String, String> origins = new LinkedHashMap<>();
    private final List<Path> files = new ArrayList<>();

    private final List<Missing> missing = new ArrayList<>();

    /** Each mention, since a drop-in that adds a store must not take the others away. */
    private final List<Yaml> stores = new ArrayList<>();

    private final List<String> unread = new ArrayList<>();

    private Optional<Path> main = Optional.empty();

    private ServerConfig() {}

    public static ServerConfig empty() {
        return new ServerConfig();
    }

    /** Reads {@code main}, then {@code main.d/*.yaml} by name. None of them has to exist. */
    public static ServerConfig load(Path main) {
        var config = new ServerConfig();
        Path directory = Path.of(main + ".d");
        config.main = Optional.of(main);
        config.merge(main);
        config.noteIfDangling(directory);
        dropIns(directory).forEach(config::merge);
        return config;
    }

    /** Of mappings that have been read already, with each later one over those before. */
    public static ServerConfig of(List<Yaml> mappings) {
        var config = new ServerConfig();
        mappings.forEach(config::mergeEntries);
        return config;
    }

    /** The same settings, which stand in for those of a file that is not there. */
    public ServerConfig insteadOf(Missing absent) {
        ServerConfig config = under(empty());
        config.missing.addFirst(absent);
        return config;
    }

    /** These settings, wherever the others say nothing. */
    public ServerConfig under(ServerConfig above) {
        var config = new ServerConfig();
        config.main = main;
        for (ServerConfig layer : List.of(this, above)) {
            layer.values.forEach(config.values::putLast);
            layer.origins.forEach(config.origins::putLast);
            config.files.addAll(layer.files);
            config.missing.addAll(layer.missing);
            config.unread.addAll(layer.unread);
            config.stores.addAll(layer.stores);
        }
        return config;
    }

    /** Its stores, and none of its other keys. */
    public ServerConfig onlyStores() {
        var config = new ServerConfig();
        config.stores.addAll(stores);
        config.files.addAll(hasStores() ? files : List.of());
        return config;
    }

    /** Its target may be on a share that is not mounted. */
    private void noteIfDangling(Path link) {
        if (Files.isSymbolicLink(link) && Files.notExists(link)) {
            try {
                missing.add(new Missing(link.resolveSibling(Files.readSymbolicLink(link)), "the link " + link));
            } catch (IOException e) {
                throw Failure.cannot("read", link, e);
            }
        }
    }

    private static List<Path> dropIns(Path directory) {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.filter(file -> file.toString().matches("(?is).*\\.ya?ml") && !Files.isDirectory(file))
                    .sorted()
                    .toList();
        } catch (NoSuchFileException | NotDirectoryException e) {
            return List.of();
        } catch (IOException e) {
            throw Failure.cannot("read", directory, e);
        }
    }

    private void merge(Path file) {
        noteIfDangling(file);
        SmallFiles.readIfPresent(file).ifPresent(content -> {
            files.add(file);
            mergeEntries(Yaml.of(file, content));
            Yaml.secondDocumentIn(content).ifPresent(line -> unread.add(file + " line " + line));
        });
    }

    private void mergeEntries(Yaml mapping) {
        mapping.entries().forEach(entry -> merge(entry.getKey(), entry.getValue()));
    }

    private void merge(String spelling, Yaml value) {
        boolean append = spelling.endsWith("+");
        String key = append ? spelling.substring(0, spelling.length() - 1) : spelling;
        if (key.equals(STORES)) {
            stores.add(value.asWritten());
            return;
        }
        List<Yaml> merged = append ? values.getOrDefault(key, new ArrayList<>()) : new ArrayList<>();
        merged.addAll(value.items());
        origins.putLast(key, value.where());
        values.putLast(key, merged);
    }

    /** The files that were there to read. */
    public List<Path> files() {
        return List.copyOf(files);
    }

    /** The file whose drop-ins the others are. It may not exist. */
    public Optional<Path> main() {
        return main;
    }

    public List<Yaml> stores() {
        return List.copyOf(stores);
    }

    /** The places where a file goes on with a second document. */
    public List<String> unread() {
        return List.copyOf(unread);
    }

    public boolean hasStores() {
        return !stores.isEmpty();
    }

    /** Every key, with the file and line that last set it. */
    public SequencedMap<String, String> origins() {
        return new LinkedHashMap<>(origins);
    }

    public List<Missing> missing() {
        return List.copyOf(missing);
    }

    /** The last value given under any of these spellings. */
    public Optional<Setting> last(List<String> keys) {
        return values.reversed().keySet().stream()
                .filter(keys::contains)
                .flatMap(key -> all(key).reversed().stream())
                .findFirst();
    }

    /** A list as one value. An empty list is an empty value, since it must not pass for a key that was left out. */
    public Optional<Setting> list(String key) {
        return Optional.ofNullable(origins.get(key))
                .map(origin ->
                        new Setting(all(key).stream().map(Setting::value).collect(joining(Setting.SEPARATOR)), origin));
    }

    public List<Setting> all(String key) {
        return values.getOrDefault(key, List.of()).stream()
                .map(value -> {
                    if (value.isCollection()) {
                        throw Failure.usage(value.where() + ": " + key + " takes a plain value", "put it in quotes");
                    }
                    return new Setting(value.text(), value.where());
                })
                .toList();
    }

    public boolean isSet(String key) {
        return last(List.of(key)).filter(setting -> !setting.value().isEmpty()).isPresent();
    }

    public boolean isOn(String key) {
        return last(List.of(key))
                .flatMap(setting -> GoValues.bool(setting.value()))
                .orElse(false);
    }
}
