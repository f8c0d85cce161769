package io.etcdsnapshot.cli;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.Listing;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.cli.command.StoreChoice;
import io.etcdsnapshot.cli.command.Wiring;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.kube.KubeApi;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import java.io.OutputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The snapshots, stores and kinds that a shell offers. It changes nothing, and keeps quiet about any trouble. */
final class Suggestions {
    /** A shell waits for this, so a store that is slower is left out. */
    private static final Duration LIMIT = Duration.ofSeconds(3);

    /** Whoever can write to a store chooses its names, so only those that need no quotes reach a shell. */
    private static final Pattern PLAIN = Pattern.compile("\\w[-\\w.+@]*");

    private final Request.Run line;
    private final Host host;
    private final Console silence;

    private Suggestions(Request.Run line, Host host) {
        this.line = line;
        this.host = host;
        this.silence = new Console(
                OutputStream.nullOutputStream(), OutputStream.nullOutputStream(), false, Optional::empty, host.clock());
    }

    /** One to a line. */
    static String of(Request.Complete request, Host host) {
        List<String> words = request.words();
        boolean flagIsOpen = !words.isEmpty() && words.getLast().matches("--?store");
        Optional<Request> parsed = Attempt.of(
                        () -> RequestParser.parse(flagIsOpen ? words.subList(0, words.size() - 1) : words))
                .value();
        if (!(parsed.orElse(null) instanceof Request.Run line)) {
            return "";
        }
        var suggestions = new Suggestions(line, host);
        return (request.wantsStore() ? suggestions.stores() : suggestions.operands())
                .filter(PLAIN.asMatchPredicate())
                .distinct()
                .map(word -> word + "\n")
                .collect(joining());
    }

    private Stream<String> stores() {
        return Stream.concat(
                Stream.of(StoreId.LOCAL.text(), StoreId.S3.text()),
                settings().stream()
                        .flatMap(settings -> settings.named().stream())
                        .map(store -> store.id().text()));
    }

    /** It goes by the command's synopsis, such as {@code SNAPSHOT KIND [NAME...]}. */
    private Stream<String> operands() {
        List<String> labels = List.of(line.spec()
                .positionalParameters()
                .getFirst()
                .paramLabel()
                .replaceAll("[\\[\\]]", "")
                .split(" ", -1));
        int index = line.operands().size();
        String label =
                index < labels.size() ? labels.get(index) : labels.getLast().endsWith("...") ? labels.getLast() : "";
        return switch (label.replace("...", "")) {
            case "SNAPSHOT" -> Stream.concat(Stream.of("latest"), snapshots());
            case "A", "B" -> Stream.concat(Stream.of("latest", "live"), snapshots());
            case "NAME" -> labels.contains("KIND") ? Stream.empty() : snapshots();
            case "KIND" -> BuiltInKinds.all().stream().map(Kind::plural).sorted();
            default -> Stream.empty();
        };
    }

    private Stream<String> snapshots() {
        return settings().stream().flatMap(settings -> {
            try (var wiring = new Wiring(settings, StoreChoice.ALL, true, KubeApi.BRIEFLY, host, silence)) {
                List<StoreId> stores = wiring.storeIds(Set.of()).stream()
                        .filter(this::isChosen)
                        .toList();
                return Task.map(stores, stores.size(), store -> copiesIn(store, wiring.catalog())).stream()
                        .flatMap(List::stream)
                        .sorted(Copy.OLDEST_FIRST.reversed())
                        .map(copy -> copy.name().toString());
            }
        });
    }

    private boolean isChosen(StoreId store) {
        return line.storeFlags().isEmpty() || line.storeFlags().contains(store.text());
    }

    private static List<Copy> copiesIn(StoreId store, Catalog catalog) {
        try (Task<Listing> task =
                Task.start(() -> catalog.listQuietly(new Catalog.Filter(Optional.empty(), Set.of(store))))) {
            return task.join(LIMIT).map(Listing::copies).orElse(List.of()).stream()
                    .map(StoredCopy::copy)
                    .toList();
        }
    }

    /** Empty for a user who may not read the config. */
    private Optional<Settings> settings() {
        var flags = new HashMap<>(line.flags());
        flags.put("log", "");
        return Attempt.of(() -> line.settingsReader(flags, host, silence).read().settings())
                .value();
    }
}
