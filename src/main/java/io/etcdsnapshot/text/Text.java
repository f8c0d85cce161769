package io.etcdsnapshot.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Small rules for the words and figures in messages. */
public final class Text {
    private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB");

    public static String bytes(long count) {
        if (count < 1024) {
            return count + " B";
        }
        int unit = Math.min((63 - Long.numberOfLeadingZeros(count)) / 10, UNITS.size());
        long tenths = Math.round(count * 10.0 / (1L << (10 * unit)));
        return tenths / 10 + "." + tenths % 10 + " " + UNITS.get(unit - 1);
    }

    /** The two largest units, as in {@code 2d3h} or {@code 1m30s}. */
    public static String duration(Duration d) {
        if (d.toDays() >= 2) {
            return d.toDays() + "d" + unlessZero(d.toHoursPart(), "h");
        } else if (d.toHours() > 0) {
            return d.toHours() + "h" + unlessZero(d.toMinutesPart(), "m");
        } else if (d.toMinutes() > 0) {
            return d.toMinutes() + "m" + unlessZero(d.toSecondsPart(), "s");
        }
        return d.toSeconds() > 0 || d.isZero() ? d.toSeconds() + "s" : d.toMillis() + "ms";
    }

    private static String unlessZero(int count, String unit) {
        return count == 0 ? "" : count + unit;
    }

    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    /** The first few of many names. */
    public static String some(List<String> names) {
        String shown = String.join(", ", names.subList(0, Math.min(3, names.size())));
        return names.size() > 3 ? shown + " and " + (names.size() - 3) + " more" : shown;
    }

    /** Escapes control characters, so that a file name can neither forge a line nor drive a terminal. */
    public static String printable(String text) {
        var out = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            switch (c) {
                case '\n' -> out.append("\\n");
                case '\r' -> out.append("\\r");
                case '\t' -> out.append("\\t");
                default -> {
                    if (Character.isISOControl(c)) {
                        out.append("\\x").append(HexFormat.of().toHexDigits((byte) c));
                    } else if (misleads(c)) {
                        out.append(spelledOut(c));
                    } else {
                        out.append(c);
                    }
                }
            }
        }
        return out.toString();
    }

    /** For whole lines on a terminal, such as of JSON, which have had ASCII's control characters dealt with but no others. */
    public static String withoutHiddenMarks(String text) {
        var out = new StringBuilder(text.length());
        text.chars().forEach(c -> {
            if (misleads((char) c)) {
                out.append(spelledOut((char) c));
            } else {
                out.append((char) c);
            }
        });
        return out.toString();
    }

    /** Those that turn the text behind them round, or take no room. The two joiners are part of many a script's spelling. */
    private static boolean misleads(char c) {
        return c > '~'
                && switch (Character.getType(c)) {
                    case Character.CONTROL, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR -> true;
                    case Character.FORMAT -> c != 0x200c && c != 0x200d;
                    default -> false;
                };
    }

    public static String spelledOut(char c) {
        return "\\u" + HexFormat.of().toHexDigits(c);
    }

    /** Empty unless the bytes are UTF-8 throughout. */
    public static Optional<String> ofUtf8(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        return text.indexOf('\ufffd') < 0 || Arrays.equals(text.getBytes(UTF_8), bytes)
                ? Optional.of(text)
                : Optional.empty();
    }

    /** One word of a shell command. */
    public static String shellWord(String text) {
        return text.matches("[-\\w@%+=:,./]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }

    public static String shellCommand(List<String> words) {
        return words.stream().map(Text::shellWord).collect(joining(" "));
    }

    /** The non-empty items of a comma-separated list. */
    public static List<String> commaSeparated(String list) {
        return Stream.of(list.split(","))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    private Text() {}
}
