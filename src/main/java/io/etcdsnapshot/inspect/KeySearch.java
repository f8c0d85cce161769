package io.etcdsnapshot.inspect;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.KeySpace;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.kube.object.Bootstrap;
import io.etcdsnapshot.kube.object.EncryptionConfig;
import io.etcdsnapshot.kube.object.Keyring;
import io.etcdsnapshot.kube.object.ObjectReader;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.snapshot.TokenHash;
import io.etcdsnapshot.text.Text;
import io.etcdsnapshot.text.Yaml;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Knows where the keys to a snapshot's Secrets may be. */
public final class KeySearch {
    private static final Key BOOTSTRAP = Key.of(Bootstrap.PREFIX);

    private final Settings settings;
    private final List<Keyring.Place> first;
    private final Reporter reporter;

    private KeySearch(Settings settings, List<Keyring.Place> first, Reporter reporter) {
        this.settings = settings;
        this.first = first;
        this.reporter = reporter;
    }

    /** A file that the operator names is read at once, so that a wrong one is refused before anything is fetched. */
    public static KeySearch of(Settings settings, Optional<Path> given, Reporter reporter) {
        var search = new KeySearch(settings, List.of(), reporter);
        if (given.isEmpty()) {
            return search;
        }
        EncryptionConfig config = read(given.get());
        if (config.isEmpty()) {
            throw Failure.usage(
                    given.get() + " is no EncryptionConfiguration, since it lists no providers",
                    "name the file that the API server takes as --encryption-provider-config");
        }
        return search.and(new Keyring.Place(given.get().toString(), () -> Optional.of(config)));
    }

    /** With one more place to look in, ahead of the node's own. */
    public KeySearch and(Keyring.Place place) {
        return new KeySearch(
                settings, Stream.concat(first.stream(), Stream.of(place)).toList(), reporter);
    }

    static boolean isBootstrap(Key key) {
        return key.startsWith(BOOTSTRAP);
    }

    /** The key space must hold the snapshot's bootstrap data. */
    Keyring keyringOf(KeySpace snapshot, Supplier<Optional<KeyBundle>> stored) {
        var places = new ArrayList<>(first);
        places.add(new Keyring.Place(
                "this node's encryption config",
                () -> settings.node().distribution().encryptionConfig().map(KeySearch::read)));
        places.add(new Keyring.Place(
                "the keys that were stored with the snapshot",
                () -> stored.get()
                        .flatMap(keys -> keys.file(KeyBundle.ENCRYPTION_CONFIG))
                        .map(content -> EncryptionConfig.of(Yaml.of(Path.of(KeyBundle.ENCRYPTION_CONFIG), content)))));
        places.add(new Keyring.Place("the snapshot's bootstrap data", () -> inside(snapshot, stored)));
        return new Keyring(places);
    }

    private static EncryptionConfig read(Path file) {
        return EncryptionConfig.of(Yaml.of(file, SmallFiles.read(file)));
    }

    private Optional<EncryptionConfig> inside(KeySpace snapshot, Supplier<Optional<KeyBundle>> stored) {
        List<Entry> sealed = snapshot.sorted(KeySearch::isBootstrap);
        if (sealed.isEmpty()) {
            return Optional.empty();
        }
        var tokens = new ArrayList<>(settings.tokens(reporter));
        reporter.attempt("the stored keys", stored)
                .flatMap(keys -> keys)
                .flatMap(KeyBundle::token)
                .ifPresent(tokens::add);
        for (Secret token : tokens) {
            reporter.conceal(TokenHash.password(token));
            Optional<Bootstrap> opened = snapshot.find(Key.of(Bootstrap.PREFIX + TokenHash.of(token)))
                    .flatMap(entry -> Bootstrap.open(entry.value(ObjectReader.LARGEST), token));
            if (opened.isPresent()) {
                return opened.get().encryptionConfig();
            }
        }
        throw Failure.of("the keys inside the snapshot need the server token with the hash "
                + Text.some(sealed.stream()
                        .map(entry -> entry.key().toString().substring(Bootstrap.PREFIX.length()))
                        .toList()));
    }
}
