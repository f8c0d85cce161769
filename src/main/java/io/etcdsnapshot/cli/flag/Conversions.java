package io.etcdsnapshot.cli.flag;

import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.GoValues;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.TypeConversionException;

/** Turns text into an option's type, whether it came from a flag, a file or a variable. */
public final class Conversions {
    /** @throws TypeConversionException whose message says what the option takes */
    static Object convert(OptionInfo option, String text, Host host) {
        OptionSpec spec = option.spec();
        boolean optional = spec.typeInfo().isOptional();
        if (spec.converters().length > 0) {
            Object value = ((Converter<?>) spec.converters()[0]).convert(text);
            return optional ? Optional.of(value) : value;
        }
        if (option.isList()) {
            return List.of(text.split(Setting.SEPARATOR, -1));
        }
        Class<?> type = spec.auxiliaryTypes()[0];
        if (!optional) {
            return byType(type, option, text, host);
        }
        // Scripts pass an empty text or path to mean none.
        return text.isEmpty() && type != Integer.class
                ? Optional.empty()
                : Optional.of(byType(type, option, text, host));
    }

    private static Object byType(Class<?> type, OptionInfo option, String text, Host host) {
        if (type == String.class) {
            return text;
        } else if (type == Secret.class) {
            return new Secret(text);
        } else if (type == Path.class) {
            return host.absolute(text);
        } else if (type == Duration.class) {
            return require(GoValues.duration(text), "a duration with a unit, such as 90s, 5m or 1h30m");
        } else if (type == boolean.class) {
            return require(GoValues.bool(text), "true or false");
        } else if (type == Integer.class) {
            return Math.clamp(require(GoValues.integer(text), "a whole number"), Integer.MIN_VALUE, Integer.MAX_VALUE);
        }
        return require(
                Stream.of(type.getEnumConstants())
                        .filter(constant -> constant.toString().equalsIgnoreCase(text))
                        .findFirst(),
                "one of " + String.join(", ", option.choices()));
    }

    public static <T> T require(Optional<T> parsed, String expected) {
        return parsed.orElseThrow(() -> new TypeConversionException(expected));
    }

    /** For an option whose type alone does not say how it is read. */
    public interface Converter<T> extends ITypeConverter<T> {
        @Override
        T convert(String text);
    }

    private Conversions() {}
}
