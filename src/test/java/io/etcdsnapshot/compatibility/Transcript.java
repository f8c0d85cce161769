package io.etcdsnapshot.compatibility;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Tool;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Command lines with their stdout and exit codes, in a text file that reads as a terminal session. */
record Transcript(List<Entry> entries) {
    private static final Pattern ENTRY = Pattern.compile("(?ms)^\\$ (.*?)\n(.*?)^\\[exit (\\d+)]$");

    record Entry(String line, String out, int exit) {
        static Entry run(Tool tool, String line) {
            Result result = tool.run(List.of(line.split(" ")));
            return new Entry(line, steady(line, result.out()), result.exit());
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

    /** Masks what depends on the time of the run, or on its ports. */
    private static String steady(String line, String out) {
        String masked = out.replaceAll("127\\.0\\.0\\.1:\\d+", "127.0.0.1:PORT");
        return switch (line.split(" ", -1)[0]) {
            case "save" -> masked.replaceAll("(?<=-n1-|\"size\": )\\d+", "0").replaceAll("\\d{4}-[-\\dT:]+Z", "TIME");
            case "status" ->
                masked.replaceAll("(?<=\"ageSeconds\": )\\d+", "0").replaceAll("(?<=iB|Age) +(\\d\\w+ +)?", " ");
            case "doctor" ->
                masked.replaceAll(
                        "(?<=\"detail\": \").*\"|(?<= ok {5}| skip {3}).*", line.contains("json") ? "\"" : "");
            default -> masked;
        };
    }
}
