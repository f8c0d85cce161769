package io.etcdsnapshot.kube.object;

import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A condition on labels, in kubectl's notation: {@code app=web,tier!=db,env in (a,b),!canary}. */
public record LabelSelector(List<Predicate<Map<String, String>>> terms) {
    public static final LabelSelector ANY = new LabelSelector(List.of());

    private static final String VALUE = "[-\\w.]*+";

    private static final Pattern TERM = Pattern.compile(
            "\\G\\s*+(?:!\\s*+(?<absent>[-\\w./]++)|(?<key>[-\\w./]++)(?:\\s*+(?<sign>==?|!=|<|>)\\s*+(?<value>" + VALUE
                    + ")|\\s++(?<set>in|notin)\\s*+\\((?<values>[-\\w.,\\s]*+)\\))?)\\s*+(?:,(?!\\s*$)|$)");

    /** An empty text is refused: a script whose variable is unset must not select everything. */
    public static LabelSelector parse(String text) {
        var terms = new ArrayList<Predicate<Map<String, String>>>();
        Matcher term = TERM.matcher(text);
        int end = 0;
        while (end < text.length() && term.find() && isSound(term)) {
            terms.add(conditionOf(term));
            end = term.end();
        }
        if (terms.isEmpty() || end < text.length()) {
            throw Failure.usage(
                    "--selector \"" + text + "\" is not a label selector",
                    "write it as app=web, tier!=db, 'env in (a,b)', canary or '!canary'");
        }
        return new LabelSelector(List.copyOf(terms));
    }

    private static boolean isSound(Matcher term) {
        boolean compares = "<".equals(term.group("sign")) || ">".equals(term.group("sign"));
        return !compares || isNumber(term.group("value"));
    }

    private static boolean isNumber(@Nullable String text) {
        return text != null && text.matches("\\d{1,18}");
    }

    private static Predicate<Map<String, String>> conditionOf(Matcher term) {
        String key = requireNonNullElse(term.group("key"), term.group("absent"));
        String value = requireNonNullElse(term.group("value"), "");
        List<String> values =
                List.of(requireNonNullElse(term.group("values"), value).strip().split("\\s*,\\s*", -1));
        Predicate<Map<String, String>> among = labels -> labels.containsKey(key) && values.contains(labels.get(key));
        String operator = requireNonNullElse(term.group("sign"), requireNonNullElse(term.group("set"), ""));
        boolean wanted = term.group("absent") == null;
        return switch (operator) {
            case "=", "==", "in" -> among;
            case "!=", "notin" -> among.negate();
            case "<", ">" ->
                labels -> isNumber(labels.get(key))
                        && Long.signum(Long.parseLong(labels.getOrDefault(key, "")) - Long.parseLong(value))
                                == (operator.equals("<") ? -1 : 1);
            default -> labels -> labels.containsKey(key) == wanted;
        };
    }

    public boolean isAny() {
        return terms.isEmpty();
    }

    public boolean matches(Map<String, String> labels) {
        return terms.stream().allMatch(term -> term.test(labels));
    }
}
