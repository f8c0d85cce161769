package io.etcdsnapshot.distribution;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.SmallFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a systemd service runs, by the text that {@code systemctl cat} prints of it and its drop-ins.
 *
 * @param command empty if it names none
 */
public record UnitFile(List<String> command, Map<String, String> environment) {
    public static final UnitFile NONE = new UnitFile(List.of(), Map.of());

    private static final Pattern WORD =
            Pattern.compile("(?:\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+'|\\\\.|[^\\s\"'\\\\])++");
    private static final Pattern VARIABLE = Pattern.compile("\\$\\$|\\$\\{(\\w+)}");

    /** Reads the text of a unit that has a name such as {@code k3s.service}. */
    public static UnitFile parse(String text, String unit, Host host) {
        var settings = new HashMap<String, List<String>>();
        for (String line : lines(text)) {
            String[] parts = line.split("\\s*=\\s*", 2);
            if (parts.length == 2) {
                List<String> values = settings.computeIfAbsent(parts[0], _ -> new ArrayList<>());
                if (parts[1].isEmpty()) {
                    values.clear();
                } else {
                    values.add(withSpecifiers(parts[1], unit));
                }
            }
        }
        var environment = new HashMap<String, String>();
        settings.getOrDefault("Environment", List.of()).stream()
                .flatMap(value -> words(value).stream())
                .map(word -> word.split("=", 2))
                .filter(parts -> parts.length == 2)
                .forEach(parts -> environment.put(parts[0], parts[1]));
        settings.getOrDefault("EnvironmentFile", List.of())
                .forEach(file -> environment.putAll(variablesIn(host.system(file.replaceFirst("^-", "")))));
        List<String> command = settings.getOrDefault("ExecStart", List.of()).stream()
                .limit(1)
                .flatMap(value -> words(value.replaceFirst("^[-+!]+", "")).stream())
                .flatMap(word -> expanded(word, environment))
                .toList();
        return new UnitFile(command, Map.copyOf(environment));
    }

    /** Without comments, and with each line that ends in a backslash joined to the next. */
    private static List<String> lines(String text) {
        String bare = text.lines()
                .map(String::strip)
                .filter(line -> !line.startsWith("#") && !line.startsWith(";"))
                .collect(joining("\n", "", "\n"));
        return bare.replace("\\\n", " ").lines().map(String::strip).toList();
    }

    private static String withSpecifiers(String value, String unit) {
        return Pattern.compile("%[%nN]")
                .matcher(value)
                .replaceAll(found -> Matcher.quoteReplacement(
                        switch (found.group()) {
                            case "%n" -> unit;
                            case "%N" -> unit.replaceFirst("\\.service$", "");
                            default -> "%";
                        }));
    }

    private static List<String> words(String text) {
        return WORD.matcher(text)
                .results()
                .map(word -> unquoted(word.group(), true))
                .toList();
    }

    /** @param escapesEverywhere false for a file of variables, where single quotes keep a backslash as a shell's do */
    private static String unquoted(String text, boolean escapesEverywhere) {
        var plain = new StringBuilder();
        char quote = 0;
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (next == '\\' && i + 1 < text.length() && (escapesEverywhere || quote != '\'')) {
                plain.append(text.charAt(++i));
            } else if (quote == 0 ? next == '"' || next == '\'' : next == quote) {
                quote = quote == 0 ? next : 0;
            } else {
                plain.append(next);
            }
        }
        return plain.toString();
    }

    private static Map<String, String> variablesIn(Path file) {
        var variables = new HashMap<String, String>();
        for (String line : lines(SmallFiles.text(file).orElse(""))) {
            String[] parts = line.split("\\s*=\\s*", 2);
            if (parts.length == 2 && parts[0].matches("\\w+")) {
                variables.put(parts[0], unquoted(parts[1], false));
            }
        }
        return variables;
    }

    /** {@code $NAME} as a word of its own gives any number of words, and <code>${NAME}</code> stays within one. */
    private static Stream<String> expanded(String word, Map<String, String> environment) {
        if (word.matches("\\$\\w+")) {
            return words(environment.getOrDefault(word.substring(1), "")).stream();
        }
        return Stream.of(VARIABLE.matcher(word)
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(1) == null ? "$" : environment.getOrDefault(found.group(1), ""))));
    }

    /** Either may hold the token. */
    @Override
    public String toString() {
        return "UnitFile";
    }
}
