package io.etcdsnapshot.store.s3;

import io.etcdsnapshot.base.Failure;
import java.util.HashMap;
import java.util.List;
import java.util.ListIterator;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads INI text as go-ini does, with which a server reads the same credentials file. The SDK's reader is stricter. As
 * for Amazon's tools, though, a comment needs a space or a quote before it, so a secret key may hold a {@code #}.
 */
final class Ini {
    private static final Pattern SECTION = Pattern.compile("\\[([^\\]]+)].*");
    private static final Pattern ENTRY = Pattern.compile("(?:(\"\"\"|[\"`])(.+?)\\1|([^=:\\[\"`][^=:]*))\\s*[=:](.*)");
    private static final Pattern QUOTED = Pattern.compile("(?:\"([^\"]*)\"|'([^']*)')\\s*(?:[#;].*)?");

    private final ListIterator<String> lines;

    private Ini(String text) {
        lines = text.replaceFirst("^\\uFEFF", "").lines().toList().listIterator();
    }

    /** The entries of each section, with keys in lower case. A failure names the line, and never quotes it. */
    static Map<String, Map<String, String>> parse(String text) {
        return new Ini(text).sections();
    }

    private Map<String, Map<String, String>> sections() {
        var sections = new HashMap<String, Map<String, String>>();
        String section = "DEFAULT";
        while (lines.hasNext()) {
            String line = lines.next().strip();
            if (line.isEmpty() || line.startsWith("#") || line.startsWith(";")) {
                continue;
            }
            Matcher heading = SECTION.matcher(line);
            Matcher entry = ENTRY.matcher(line);
            if (heading.matches()) {
                section = heading.group(1).strip();
            } else if (entry.matches()) {
                String key = entry.group(entry.group(1) == null ? 3 : 2);
                sections.computeIfAbsent(section, _ -> new HashMap<>())
                        .put(
                                key.strip().toLowerCase(Locale.ROOT),
                                value(entry.group(4).strip()));
            } else {
                throw Failure.of("line " + lines.nextIndex() + " is neither `[profile]` nor `key = value`");
            }
        }
        return sections;
    }

    private String value(String text) {
        for (String quote : List.of("\"\"\"", "`")) {
            if (text.startsWith(quote)) {
                return upTo(quote, text.substring(quote.length()));
            }
        }
        if (text.endsWith("\\")) {
            return continued(text);
        }
        Matcher quoted = QUOTED.matcher(text);
        return quoted.matches()
                ? quoted.group(quoted.group(1) == null ? 2 : 1)
                : text.replaceFirst("(^|\\s)[#;].*", "").strip();
    }

    private String upTo(String quote, String start) {
        int opened = lines.nextIndex();
        var value = new StringBuilder();
        String line = start;
        while (!line.contains(quote)) {
            if (!lines.hasNext()) {
                throw Failure.of("the quote on line " + opened + " is never closed");
            }
            value.append(line).append('\n');
            line = lines.next();
        }
        return value.append(line, 0, line.lastIndexOf(quote)).toString();
    }

    private String continued(String start) {
        var value = new StringBuilder();
        String line = start;
        while (line.endsWith("\\")) {
            value.append(line, 0, line.length() - 1);
            line = lines.hasNext() ? lines.next().strip() : "";
        }
        return value.append(line).toString();
    }
}
