package io.etcdsnapshot.cli.output;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.recover.Fate;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What has become of each object, as {@code recover} and {@code revert} tell it. Scripts rely on the keys.
 *
 * @param done what the command does to an object, as in "it was not recovered"
 */
record FateTable(List<Fate> fates, KeyPrefix prefix, boolean dryRun, String done) {
    private static final String VOLUMES =
            "A snapshot holds objects only. The data on volumes is not in it, and is back only if the storage itself has survived.";

    /** It has a routine line only if that object is wanted there. */
    void print(Screen screen, Predicate<Subject> wanted) {
        List<List<String>> rows = fates.stream()
                .filter(fate -> !isRoutine(fate) || wanted.test(fate.subject()))
                .sorted(comparing((Fate fate) -> fate.fault().isEmpty())
                        .thenComparing(FateTable::isRoutine)
                        .thenComparing(fate -> fate.notes().isEmpty()))
                .map(this::row)
                .toList();
        if (!rows.isEmpty()) {
            Table.print(screen, List.of(dryRun ? "PLAN" : "RESULT", "NAMESPACE", "OBJECT", "NOTE"), rows);
        }
    }

    private static boolean isRoutine(Fate fate) {
        return fate.result() == Result.SKIPPED
                || (fate.result() == Result.EXISTS && fate.remarks().isEmpty());
    }

    /** Each sentence once. */
    List<String> advice() {
        return Stream.concat(
                        fates.stream().flatMap(fate -> fate.advice().stream()),
                        touchesVolumes() ? Stream.of(VOLUMES) : Stream.empty())
                .distinct()
                .toList();
    }

    private boolean touchesVolumes() {
        return fates.stream()
                .anyMatch(fate -> fate.result() == Result.CREATED
                        && fate.subject()
                                .kind()
                                .is("Namespace", "PersistentVolume", "PersistentVolumeClaim", "StatefulSet"));
    }

    private List<String> row(Fate fate) {
        String namespace = fate.subject().namespace();
        return List.of(
                word(fate.result()),
                namespace.isEmpty() ? "-" : namespace,
                fate.subject().toString(),
                String.join("; ", fate.remarks()));
    }

    private String word(Result result) {
        return switch (result) {
            case CREATED -> dryRun ? "create" : "created";
            case OVERWRITTEN -> dryRun ? "overwrite" : "overwritten";
            case EXPORTED -> dryRun ? "export" : "exported";
            case REVERTED -> dryRun ? "revert" : "reverted";
            case DELETED -> dryRun ? "delete" : "deleted";
            case CONFLICT -> "conflict";
            case EXISTS -> "exists";
            case SKIPPED -> dryRun ? "skip" : "skipped";
            case LEFT -> dryRun ? "leave" : "left";
            case HELD -> dryRun ? "hold" : "held";
            case FAILED -> dryRun ? "refuse" : "failed";
        };
    }

    ObjectNode json(Fate fate) {
        Subject subject = fate.subject();
        return Json.object()
                .put("result", fate.result().name().toLowerCase(Locale.ROOT))
                .put("kind", subject.kind().name())
                .put("group", subject.kind().group())
                .put("namespace", subject.namespace())
                .put("name", subject.name())
                .put("key", subject.key().under(prefix).toString())
                .set("notes", Json.array(fate.remarks()));
    }

    /** The command's main result is counted even if no object has it. */
    String counts(Result main) {
        return Stream.of(Result.values())
                .filter(result -> result == main || has(result))
                .map(result -> count(result)
                        + switch (result) {
                            case EXISTS -> " there already";
                            case CONFLICT -> " in conflict";
                            default -> (dryRun ? " to " : " ") + word(result) + (result == Result.HELD ? " back" : "");
                        })
                .collect(joining(", "));
    }

    boolean has(Result result) {
        return count(result) > 0;
    }

    boolean hasWritten() {
        return fates.stream().anyMatch(Fate::isWritten);
    }

    private long count(Result result) {
        return fates.stream().filter(fate -> fate.result() == result).count();
    }

    /** One for each fault, however many objects have it: a server that has gone away fails them all alike. */
    List<Failure> errors() {
        return fates.stream()
                .filter(fate -> fate.fault().isPresent())
                .collect(groupingBy(
                        fate -> fate.result() + fate.fault().orElseThrow(), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(this::failureOf)
                .toList();
    }

    private Failure failureOf(List<Fate> alike) {
        Fate first = alike.getFirst();
        String namespace = first.subject().namespace();
        String was = alike.size() == 1 ? " was" : " were";
        String outcome = first.result() == Result.HELD
                ? (dryRun ? " would be" : was) + " held back: "
                : (dryRun ? " cannot be" : was + " not")
                        + (first.isLacking() || first.result() == Result.CONFLICT ? " " : " wholly ") + done + ": ";
        return Failure.of(first.subject()
                + (namespace.isEmpty() ? "" : " in " + namespace)
                + (alike.size() == 1 ? "" : " and " + Text.count(alike.size() - 1, "other object"))
                + outcome
                + first.fault().orElseThrow());
    }
}
