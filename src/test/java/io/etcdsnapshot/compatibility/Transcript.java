package io.etcdsnapshot.compatibility;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Tool;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Command lines with their stdout and exit codes, in a text file that reads as a terminal session. */
record Transcript(List<Entry> entries) {
    private static final Pattern ENTRY = Pattern.compile("(?ms)^\\$ (.*?)\n(.*?)^\\[exit (\\d+)]$");

    record Entry(String line, String out, int exit) {
        static Entry run(Tool tool, String line) {
            Result result = tool.run(List.of(line.split(" ")));
            return new Entry(line, steady(line, result.out()), result.exit());
        }

        /** A new key breaks no script, so an object that only gained some counts as unchanged. */
        Entry withoutKeysAddedSince(Entry then) {
            if (line.startsWith("doctor")) {
                return new Entry(line, withoutNewSettings(then.out), exit).withoutAddedKeys(then);
            }
            return withoutAddedKeys(then);
        }

        /** Nor does a row for a setting that the release did not show. */
        private String withoutNewSettings(String then) {
            if (line.contains(" -o ")) {
                ObjectNode now = (ObjectNode) tree(out);
                List<String> known = tree(then).path("settings").findValuesAsText("name");
                now.withArrayProperty("settings")
                        .removeIf(row -> !known.contains(row.path("name").asText()));
                return now.equals(tree(then)) ? then : now.toString();
            }
            return out.lines()
                    .filter(row -> !row.matches("\\S+ +default .*") || then.contains(row))
                    .map(row -> row + "\n")
                    .collect(joining());
        }

        private Entry withoutAddedKeys(Entry then) {
            boolean isObject = line.contains(" -o ") && !out.isEmpty() && !then.out.isEmpty();
            return isObject && hasGrown(tree(then.out), tree(out)) ? new Entry(line, then.out, exit) : this;
        }
    }

    static Transcript read(Path file) {
        return new Transcript(ENTRY.matcher(Programs.read(file))
                .results()
                .map(found -> new Entry(found.group(1), found.group(2), Integer.parseInt(found.group(3))))
                .toList());
    }

    void write(Path file) {
        Programs.write(
                file,
                entries.stream()
                        .map(entry -> "$ " + entry.line() + "\n" + entry.out() + "[exit " + entry.exit() + "]\n")
                        .collect(joining("\n")));
    }

    private static JsonNode tree(String jsonOrYaml) {
        return Programs.unchecked(() -> new YAMLMapper().readTree(jsonOrYaml));
    }

    private static boolean hasGrown(JsonNode then, JsonNode now) {
        return !then.equals(now) && holds(then, now);
    }

    private static boolean holds(JsonNode then, JsonNode now) {
        if (then.isObject()) {
            return now.isObject()
                    && then.propertyStream().allMatch(key -> holds(key.getValue(), now.path(key.getKey())));
        } else if (then.isArray()) {
            return now.isArray()
                    && now.size() == then.size()
                    && IntStream.range(0, then.size()).allMatch(i -> holds(then.get(i), now.get(i)));
        }
        return then.equals(now);
    }

    /** Masks what depends on the time of the run, or on its ports. */
    private static String steady(String line, String out) {
        // The changelog tells of the one default that has changed.
        String masked = out.replaceAll("127\\.0\\.0\\.1:\\d+", "127.0.0.1:PORT")
                .replaceFirst("(s3-timeout\\W+(default|value)\\W+)0s", "$15m");
        return switch (line.split(" ", -1)[0]) {
            case "save" -> masked.replaceAll("(?<=-n1-|\"size\": )\\d+", "0").replaceAll("\\d{4}-[-\\dT:]+Z", "TIME");
            case "status" ->
                masked.replaceAll("(?<=\"ageSeconds\": )\\d+", "0")
                        .replaceAll("(?<=\"time\": \")[^\"]+", "TIME")
                        .replaceAll("(?<=iB|Age) +(\\d\\w+ +)?", " ")
                        // A message's wording is no promise.
                        .replace("snapshot named absent", "snapshot");
            case "doctor" ->
                masked.replaceAll(
                        "(?<=\"detail\": \").*\"|(?<= ok {5}| skip {3}).*", line.contains("json") ? "\"" : "");
            default -> masked;
        };
    }
}
