package io.etcdsnapshot.cli.flag;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.config.Resolver;
import io.etcdsnapshot.doctor.ConfigKeys;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** One option of the tree, with what our own annotations add to picocli's. */
public record OptionInfo(OptionSpec spec) {
    /** What picocli's annotation holds when it is given no default. */
    private static final String NO_DEFAULT = "__no_default_value__";

    public static List<OptionInfo> allOf(CommandSpec command) {
        return command.options().stream().map(OptionInfo::new).toList();
    }

    private Field field() {
        return (Field) spec.userObject();
    }

    private Option declared() {
        return field().getAnnotation(Option.class);
    }

    /** The mixin or command that declares it. */
    public Class<?> owner() {
        return field().getDeclaringClass();
    }

    /** As declared, the main one first. */
    public List<String> spellings() {
        return List.of(declared().names());
    }

    public String spelling() {
        return spellings().getFirst();
    }

    /** Without dashes. They are its config keys too. */
    public List<String> names() {
        return spellings().stream()
                .map(spelling -> spelling.substring(spelling.startsWith("--") ? 2 : 1))
                .toList();
    }

    public String name() {
        return names().getFirst();
    }

    /** Whether the word is one of its names, after one dash or two. */
    public boolean isSpelled(String word) {
        return List.of(spec.names()).contains(word);
    }

    public boolean isSwitch() {
        return spec.type() == boolean.class;
    }

    /** Whether it can be repeated, or be a list in the config. */
    boolean isList() {
        return spec.type() == List.class;
    }

    public boolean isSecret() {
        return spec.auxiliaryTypes()[0] == Secret.class;
    }

    /** The word for its value. A switch has none. */
    public String label() {
        return isSwitch() ? "" : spec.paramLabel();
    }

    /** The values that it takes, if they are few. A word in capitals stands for the operator's own. */
    public List<String> choices() {
        return label().contains("|")
                ? Stream.of(label().split("\\|"))
                        .filter(word -> !word.matches("[A-Z]+"))
                        .toList()
                : List.of();
    }

    public String byDefault() {
        return isSwitch() ? "false" : declaredDefault().orElse("");
    }

    private Optional<String> declaredDefault() {
        return Optional.of(declared().defaultValue()).filter(not(NO_DEFAULT::equals));
    }

    Optional<Concern> concern() {
        return Optional.ofNullable(field().getAnnotation(Affects.class))
                .or(() -> Optional.ofNullable(owner().getAnnotation(Affects.class)))
                .map(Affects::value);
    }

    /** Whether it matters to a command that has these concerns. */
    public boolean affects(Set<Concern> concerns) {
        return concern().map(concerns::contains).orElse(true);
    }

    private Optional<Source> source() {
        return Optional.ofNullable(field().getAnnotation(Source.class));
    }

    public boolean isConfigKey() {
        return key().file() != InFile.NEVER;
    }

    Resolver.Key key() {
        return new Resolver.Key(
                names(),
                source().map(Source::file).orElse(InFile.ALWAYS),
                source().map(source -> List.of(source.variables())).orElse(List.of()),
                isList());
    }

    public String description() {
        List<String> variables = key().variables();
        return String.join(" ", spec.description())
                + declaredDefault().map(text -> " Default: " + text + ".").orElse("")
                + (variables.isEmpty() ? "" : " Variable: " + String.join(" or ", variables) + ".");
    }

    /** A value with its secret part masked. */
    public String shown(String value) {
        if (isSecret()) {
            return value.isEmpty() ? value : Secret.MASK;
        }
        return switch (source().map(Source::masked).orElse(Source.Masked.NOTHING)) {
            case NOTHING -> value;
            case AGE_IDENTITY -> value.replaceAll("(?i)AGE-SECRET-KEY-\\w*", Secret.MASK);
            case LOGIN_IN_URL -> value.replaceFirst("(?s)^(\\w+://)?.*@", "$1" + Secret.MASK + "@");
            case LOGIN_OR_QUERY_IN_URL -> value.matches("[\\w:/.\\[\\]-]*") ? value : Secret.MASK;
            case AFTER_COLON -> value.replaceFirst("(?s):.*", ":" + Secret.MASK);
        };
    }

    public static ConfigKeys keysOf(List<OptionInfo> options) {
        return new ConfigKeys(
                namesOf(options.stream().filter(OptionInfo::isConfigKey)),
                namesOf(options.stream().filter(not(OptionInfo::isConfigKey))));
    }

    private static List<String> namesOf(Stream<OptionInfo> options) {
        return options.flatMap(option -> option.names().stream()).toList();
    }
}
