package io.etcdsnapshot.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.kube.table.Ages;
import io.etcdsnapshot.kube.table.Columns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Some objects of one kind, in the table that kubectl would make of them. */
final class ObjectTable {
    private record Row(long rank, List<String> cells) {}

    private final Columns columns;
    private final Ages ages;
    private final boolean showsNamespace;
    private final String beforeNames;
    private final List<Row> rows = new ArrayList<>();

    ObjectTable(Columns columns, Ages ages, boolean allNamespaces, boolean amongOtherKinds) {
        this.columns = columns;
        this.ages = ages;
        this.showsNamespace = allNamespaces && columns.kind().namespaced();
        this.beforeNames = amongOtherKinds ? columns.kind().qualified() + "/" : "";
    }

    /** The object is absent if it cannot be read. */
    void add(ObjectKey key, Optional<StoredObject> object) {
        Optional<JsonNode> tree = object.map(StoredObject::tree);
        List<JsonNode> cells =
                tree.map(known -> columns.cells(known, ages)).orElseGet(() -> columns.cellsOfUnreadable(key.name()));
        Stream<String> texts = IntStream.range(0, cells.size())
                .mapToObj(i -> (columns.all().get(i).isName() ? beforeNames : "")
                        + firstLine(cells.get(i).asText("")));
        rows.add(new Row(tree.map(columns::rank).orElse(0L), behind(key.namespace(), texts)));
    }

    void print(Screen screen) {
        Table.print(
                screen,
                behind(
                        "NAMESPACE",
                        columns.all().stream().map(column -> column.title().toUpperCase(Locale.ROOT))),
                rows.stream()
                        .sorted(Comparator.comparingLong(Row::rank))
                        .map(Row::cells)
                        .toList());
    }

    private List<String> behind(String namespace, Stream<String> cells) {
        return (showsNamespace ? Stream.concat(Stream.of(namespace), cells) : cells).toList();
    }

    private static String firstLine(String cell) {
        String first = cell.lines().findFirst().orElse("");
        return first.equals(cell) ? cell : first + "...";
    }
}
