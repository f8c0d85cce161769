package io.etcdsnapshot.store;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.CheckResult;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.text.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The results that checks have left in a store, one small file each. A file's name has all that {@code status} shows of the last one. */
public final class CheckLog {
    /** A year's audit, and time to prepare it. A k3s server asks for each of these files whenever it lists its bucket. */
    private static final Duration KEPT = Duration.ofDays(400);

    /** So that a clock which is years ahead cannot empty the log. */
    private static final int MOST_REMOVED = 2;

    private static final int VERSION = 1;
    private static final int LARGEST = 16 << 10;

    private static final Pattern NAME = Pattern.compile(
            "(\\d{1,15})-(verify|drill)-(passed|partial|spot|failed)-(\\p{XDigit}{12})(?:-(\\p{XDigit}{12}))?\\.json");

    /** One result, as far as its name tells. */
    public record Entry(
            String path,
            Instant time,
            CheckResult.Kind kind,
            CheckResult.Outcome outcome,
            String subject,
            Optional<String> etcd) {
        /** Of two at one time, the worse counts as the later. */
        static final Comparator<Entry> OLDEST_FIRST = comparing(Entry::time).thenComparing(Entry::outcome);

        /** A failure that names no cluster may be any cluster's. */
        public boolean isOfAny(Set<String> clusters) {
            return clusters.stream().map(Layout::subjectOf).anyMatch(subject::equals)
                    || (outcome == CheckResult.Outcome.FAILED && subject.equals(Layout.subjectOf("")));
        }

        /** Whether a cluster that has lived in these etcds answers for it, and not a clone. A verify reads the copies of both. */
        public boolean isOfNoOtherThan(Set<String> etcds) {
            return etcd.map(own -> etcds.stream().map(Layout::subjectOf).anyMatch(own::equals))
                    .orElse(kind == CheckResult.Kind.VERIFY || outcome == CheckResult.Outcome.FAILED);
        }
    }

    private final StoreSite site;
    private final Sidecars sidecars;

    CheckLog(StoreSite site, Sidecars sidecars) {
        this.site = site;
        this.sidecars = sidecars;
    }

    /** Oldest first. */
    public List<Entry> entries() {
        return site.layout().checkResults().stream()
                .flatMap(start -> sidecars.startingWith(start).stream().flatMap(path -> entry(path, start).stream()))
                .sorted(Entry.OLDEST_FIRST)
                .toList();
    }

    private static Optional<Entry> entry(String path, String start) {
        return Optional.of(NAME.matcher(path.substring(start.length())))
                .filter(Matcher::matches)
                .map(name -> new Entry(
                        path,
                        Instant.ofEpochMilli(Long.parseLong(name.group(1))),
                        CheckResult.Kind.valueOf(name.group(2).toUpperCase(Locale.ROOT)),
                        CheckResult.Outcome.valueOf(name.group(3).toUpperCase(Locale.ROOT)),
                        name.group(4),
                        Optional.ofNullable(name.group(5))));
    }

    /** A file that is garbled, or of a later version, still has its name. */
    public CheckResult read(Entry entry) {
        JsonNode json = Json.parse(site.folder().read(entry.path(), 0, LARGEST).orElse(new byte[0]));
        return json.path("version").asInt() == VERSION
                ? new CheckResult(
                        entry.time(),
                        entry.kind(),
                        entry.outcome(),
                        json.path("cluster").asText(),
                        json.path("etcd").asText(),
                        json.path("node").asText(),
                        json.path("detail").asText())
                : new CheckResult(
                        entry.time(),
                        entry.kind(),
                        entry.outcome(),
                        "",
                        "",
                        "",
                        "its file cannot be read by this release");
    }

    /** Adds a result beside this copy, and lets the oldest of its kind go once they are old enough. */
    public void add(CheckResult result, Copy beside) {
        sidecars.requireOwn(beside);
        String place = sidecars.placeForResults(beside.name())
                .orElseThrow(() -> Failure.of("a server may keep its snapshots there"));
        String subject = Layout.subjectOf(result.cluster());
        String name = String.join(
                "-",
                Long.toString(result.time().toEpochMilli()),
                result.kind().word(),
                result.outcome().word(),
                result.etcd().isEmpty() ? subject : subject + "-" + Layout.subjectOf(result.etcd()));
        JsonNode json = Json.object()
                .put("version", VERSION)
                .put("time", result.time().toString())
                .put("check", result.kind().word())
                .put("result", result.outcome().word())
                .put("cluster", result.cluster())
                .put("etcd", result.etcd())
                .put("node", result.node())
                .put("detail", result.detail());
        sidecars.add(place + name + ".json", json);

        if (!site.terms().appendOnly()) {
            entries().stream()
                    .filter(old -> old.kind() == result.kind() && old.subject().equals(subject))
                    .filter(old -> old.time().isBefore(result.time().minus(KEPT)))
                    .limit(MOST_REMOVED)
                    .forEach(old -> sidecars.delete(old.path()));
        }
    }
}
