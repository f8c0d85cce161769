package io.etcdsnapshot.cli.output;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.Found;
import io.etcdsnapshot.inspect.Gaps;
import io.etcdsnapshot.inspect.ObjectSelection;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.kube.object.SecretValues;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.kube.table.Ages;
import io.etcdsnapshot.kube.table.Columns;
import io.etcdsnapshot.text.Json;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.stream.Stream;

/** Prints a snapshot's objects as {@code kubectl get} does, reading each only when its turn has come. */
public final class ObjectPrinter {
    /** What is shown that would otherwise be hidden. */
    public record Shown(boolean secrets, boolean managedFields) {
        ObjectNode formOf(StoredObject object) {
            ObjectNode tree = object.isSecret() && !secrets
                    ? SecretValues.masked(object.tree())
                    : object.tree().deepCopy();
            if (!managedFields) {
                tree.withObjectProperty("metadata").remove("managedFields");
            }
            return tree;
        }
    }

    /** The object is absent if it cannot be read. */
    private record Item(Kind kind, ObjectKey key, Optional<StoredObject> object) {}

    private final Screen screen;
    private final ClusterState state;
    private final ObjectSelection selection;
    private final Gaps gaps;
    private long printed;
    private boolean masked;

    public ObjectPrinter(Screen screen, ClusterState state, ObjectSelection selection, Gaps gaps) {
        this.screen = screen;
        this.state = state;
        this.selection = selection;
        this.gaps = gaps;
    }

    public void print(Found found, OutputFormat format, Shown shown) {
        Stream<Item> items = found.items().stream().map(this::read).filter(this::hasTheLabels);
        switch (format) {
            case NAME ->
                items.forEach(item ->
                        screen.line(item.kind().qualified() + "/" + item.key().name()));
            case TABLE, WIDE ->
                tables(
                        items,
                        format == OutputFormat.WIDE,
                        found.terms().stream().anyMatch(term -> term.kinds().size() != 1)
                                || found.terms().stream()
                                                .map(ObjectSelection.Resolved::kinds)
                                                .distinct()
                                                .count()
                                        > 1);
            case JSON, YAML -> trees(items.flatMap(item -> item.object().stream()), found, format, shown);
        }
    }

    /** How many objects could be read, and were printed. */
    public long printed() {
        return printed;
    }

    public boolean hasMaskedSecrets() {
        return masked;
    }

    private Item read(Entry entry) {
        ObjectKey key = state.objectAt(entry.key()).orElseThrow();
        var item = new Item(state.kinds().of(key), key, gaps.note(state.read(entry)));
        printed += item.object().isPresent() && hasTheLabels(item) ? 1 : 0;
        return item;
    }

    private boolean hasTheLabels(Item item) {
        return selection.labels().isAny()
                || item.object()
                        .filter(object -> selection.labels().matches(object.labels()))
                        .isPresent();
    }

    private void trees(Stream<StoredObject> objects, Found found, OutputFormat format, Shown shown) {
        Stream<ObjectNode> trees = objects.map(object -> {
            masked |= object.isSecret() && !shown.secrets();
            return shown.formOf(object);
        });
        if (selection.isByName()
                && selection.terms().size() == 1
                && found.items().size() <= 1) {
            trees.forEach(tree -> screen.print(LongList.text(format, tree)));
            return;
        }
        ObjectNode frame = Json.object().put("apiVersion", "v1").put("kind", "List");
        frame.putArray("items");
        frame.putObject("metadata").put("resourceVersion", "");
        var list = new LongList(screen, format, frame, "items");
        trees.forEach(list::add);
        list.end();
    }

    /** One for each kind. */
    private void tables(Stream<Item> items, boolean wide, boolean severalKinds) {
        var tables = new LinkedHashMap<String, ObjectTable>();
        var ages = new Ages(state.snapshot().time());
        items.forEach(item -> tables.computeIfAbsent(
                        item.kind().directory(),
                        _ -> new ObjectTable(
                                wide
                                        ? Columns.of(item.kind())
                                        : Columns.of(item.kind()).narrow(),
                                ages,
                                selection.namespace().isEmpty(),
                                severalKinds))
                .add(item.key(), item.object()));
        String gap = "";
        for (ObjectTable table : tables.values()) {
            screen.print(gap);
            table.print(screen);
            gap = "\n";
        }
    }
}
