package io.etcdsnapshot.cli.output;

import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Columns as {@code k3s etcd-snapshot list} lays them out: each is one wider than its widest cell. */
public final class Table {
    public static <T> String of(List<String> header, List<T> items, Function<T, List<String>> cells) {
        List<List<String>> rows = Stream.concat(
                        Stream.of(header),
                        items.stream()
                                .map(item -> cells.apply(item).stream()
                                        .map(Text::printable)
                                        .toList()))
                .toList();
        int last = header.size() - 1;
        int[] widths = IntStream.range(0, last)
                .map(column -> rows.stream()
                                .mapToInt(row -> width(row.get(column)))
                                .max()
                                .orElse(0)
                        + 1)
                .toArray();
        var table = new StringBuilder();
        for (List<String> row : rows) {
            for (int column = 0; column < last; column++) {
                table.append(row.get(column)).repeat(' ', widths[column] - width(row.get(column)));
            }
            table.append(row.get(last)).append('\n');
        }
        return table.toString();
    }

    private static int width(String cell) {
        return cell.codePointCount(0, cell.length());
    }

    private Table() {}
}
