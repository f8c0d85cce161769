package io.etcdsnapshot.cli.output;

import io.etcdsnapshot.snapshot.Copy;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * A table with a row for each copy. A location repeats the name after a long path, so on a terminal that is too narrow for
 * it, the store stands in its place.
 */
public final class CopyTable {
    private static final String LOCATION = "Location";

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
        int column = header.indexOf(LOCATION);
        return Table.of(
                width,
                with(header, column, "Store"),
                items,
                item -> with(cells.apply(item), column, copy.apply(item).store().text()));
    }

    /** As a server prints it. */
    public static String list(int width, List<Copy> copies, ZoneId zone) {
        return of(
                width,
                List.of("Name", LOCATION, "Size", "Created"),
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

    private CopyTable() {}
}
