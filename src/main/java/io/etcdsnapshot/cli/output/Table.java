package io.etcdsnapshot.cli.output;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Columns as {@code k3s etcd-snapshot list} lays them out: each is one wider than its widest cell. Where that is too wide
 * for the terminal, a row goes on in indented lines. No word is ever cut, since it may be a name that has to be copied.
 */
public final class Table {
    public static final int ANY_WIDTH = Integer.MAX_VALUE;

    private static final int INDENT = 2;

    /** Sentences in a narrower column would be hard to read. */
    private static final int ROOM_FOR_TEXT = 28;

    public static <T> String of(int width, List<String> header, List<T> items, Function<T, List<String>> cells) {
        var table = new StringBuilder();
        List<List<String>> rows = items.stream().map(cells).toList();
        Table layout = new Table(width, 1, header, rows.stream());
        Stream.concat(Stream.of(header), rows.stream())
                .forEach(row -> table.append(layout.line(row)).append('\n'));
        return table.toString();
    }

    private final int width;
    private final int gap;

    /** Of each column but the last. */
    private final int[] widths;

    private Table(int width, int gap, List<String> header, Stream<List<String>> rows) {
        this.width = width;
        this.gap = gap;
        this.widths = new int[header.size() - 1];
        Stream.concat(Stream.of(header), rows).forEach(row -> {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], length(Text.printable(row.get(column))));
            }
        });
    }

    /** With the wider gaps of kubectl's tables. It keeps no row, so the caller goes through them twice. */
    static Table spaced(int width, List<String> header, Stream<List<String>> rows) {
        return new Table(width, 3, header, rows);
    }

    static void print(Screen screen, List<String> header, List<List<String>> rows) {
        Table layout = spaced(screen.width(), header, rows.stream());
        Stream.concat(Stream.of(header), rows.stream())
                .forEach(row -> screen.print(layout.line(row).stripTrailing() + "\n"));
    }

    static boolean fits(String table, int width) {
        return width == ANY_WIDTH || table.lines().allMatch(line -> length(line) <= width);
    }

    /** One row, with line breaks if it needs them. */
    String line(List<String> row) {
        var lines = new ArrayList<String>();
        String line = "";
        for (int column = 0; column < widths.length; column++) {
            if (column > 0 && length(line) + widths[column] > width) {
                lines.add(line);
                line = " ".repeat(INDENT);
            }
            String cell = Text.printable(row.get(column));
            line += cell + " ".repeat(widths[column] + gap - length(cell));
        }
        lines.addAll(ending(line, Text.printable(row.get(widths.length))));
        return width == ANY_WIDTH
                ? lines.getFirst()
                : lines.stream()
                        .map(String::stripTrailing)
                        .filter(not(String::isEmpty))
                        .collect(joining("\n"));
    }

    /** The last cell is often a sentence. It is wrapped in its column, or else below the others. */
    private List<String> ending(String line, String cell) {
        int room = width - length(line);
        if (length(cell) <= room) {
            return List.of(line + cell);
        }
        List<String> words = List.of(cell.split(" ", -1));
        if (room >= ROOM_FOR_TEXT && words.stream().allMatch(word -> length(word) <= room)) {
            return wrapped(line, words);
        }
        return Stream.concat(Stream.of(line), wrapped(" ".repeat(INDENT), words).stream())
                .toList();
    }

    private List<String> wrapped(String start, List<String> words) {
        var lines = new ArrayList<String>();
        String line = start + words.getFirst();
        for (String word : words.subList(1, words.size())) {
            if (length(line) + 1 + length(word) > width) {
                lines.add(line);
                line = " ".repeat(length(start)) + word;
            } else {
                line += " " + word;
            }
        }
        lines.add(line);
        return lines;
    }

    private static int length(String text) {
        return text.codePointCount(0, text.length());
    }
}
