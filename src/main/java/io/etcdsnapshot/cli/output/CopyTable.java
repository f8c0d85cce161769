package io.etcdsnapshot.cli.output;

import io.etcdsnapshot.snapshot.Copy;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * A table with a row for each copy. On a terminal that is too narrow, it first gives up what another column says as well:
 * the location, for which the store stands in, and then the time, if there is an age.
 */
public final class CopyTable {
    private static final String LOCATION = "Location";
    private static final String CREATED = "Created";

    /** @param cells one for each title, of which one is "Location" */
    static <T> String of(
            int width, List<String> header, List<T> items, Function<T, Copy> copy, Function<T, List<String>> cells) {
        String whole = Table.of(Table.ANY_WIDTH, header, items, cells);
        if (Table.fits(whole, width)) {
            return whole;
        }
        // Only its location tells one version of an object from another.
        if (!items.stream()
                .map(copy)
                .allMatch(each -> each.location().endsWith(each.name().toString()))) {
            return Table.of(width, header, items, cells);
        }
        int location = header.indexOf(LOCATION);
        List<String> titles = with(header, location, "Store");
        List<List<String>> rows = items.stream()
                .map(item -> with(
                        cells.apply(item), location, copy.apply(item).store().text()))
                .toList();
        if (!header.contains("Age") || Table.fits(Table.of(Table.ANY_WIDTH, titles, rows, row -> row), width)) {
            return Table.of(width, titles, rows, row -> row);
        }
        int created = header.indexOf(CREATED);
        return Table.of(width, without(titles, created), rows, row -> without(row, created));
    }

    /** As a server prints it. */
    public static String list(int width, List<Copy> copies, ZoneId zone) {
        return of(
                width,
                List.of("Name", LOCATION, "Size", CREATED),
                copies,
                copy -> copy,
                copy -> List.of(
                        copy.name().toString(),
                        copy.location(),
                        Long.toString(copy.size()),
                        Console.timestamp(copy.created(), zone)));
    }

    /** What a dry run would do to these copies. */
    public static String actions(int width, String action, List<Copy> copies) {
        return of(
                width,
                List.of("Action", "Name", LOCATION),
                copies,
                copy -> copy,
                copy -> List.of(action, copy.name().toString(), copy.location()));
    }

    private static List<String> with(List<String> row, int column, String cell) {
        var changed = new ArrayList<>(row);
        changed.set(column, cell);
        return changed;
    }

    private static List<String> without(List<String> row, int column) {
        var rest = new ArrayList<>(row);
        rest.remove(column);
        return rest;
    }

    private CopyTable() {}
}
