package io.etcdsnapshot.cli.output;

import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Columns as {@code k3s etcd-snapshot list} lays them out: each is one wider than its widest cell. */
public final class Table {
    public static <T> String of(List<String> header, List<T> items, Function<T, List<String>> cells) {
        var table = new StringBuilder();
        List<List<String>> rows = items.stream().map(cells).toList();
        Table layout = new Table(1, header, rows.stream());
        Stream.concat(Stream.of(header), rows.stream())
                .forEach(row -> table.append(layout.line(row)).append('\n'));
        return table.toString();
    }

    private final int[] widths;

    private Table(int gap, List<String> header, Stream<List<String>> rows) {
        widths = new int[header.size() - 1];
        Stream.concat(Stream.of(header), rows).forEach(row -> {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], width(Text.printable(row.get(column))) + gap);
            }
        });
    }

    /** With the wider gaps of kubectl's tables. It keeps no row, so the caller goes through them twice. */
    static Table spaced(List<String> header, Stream<List<String>> rows) {
        return new Table(3, header, rows);
    }

    static void print(Screen screen, List<String> header, List<List<String>> rows) {
        Table layout = spaced(header, rows.stream());
        Stream.concat(Stream.of(header), rows.stream())
                .forEach(row -> screen.print(layout.line(row).stripTrailing() + "\n"));
    }

    String line(List<String> row) {
        var line = new StringBuilder();
        for (int column = 0; column < widths.length; column++) {
            String cell = Text.printable(row.get(column));
            line.append(cell).repeat(' ', widths[column] - width(cell));
        }
        return line.append(Text.printable(row.get(widths.length))).toString();
    }

    private static int width(String cell) {
        return cell.codePointCount(0, cell.length());
    }
}
