package io.etcdsnapshot.cli.option;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.cli.flag.Conversions;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import java.util.Optional;
import picocli.CommandLine.Option;

/** For the commands that name objects. */
public final class NamespaceOption {
    @Option(
            names = {"--namespace", "-n"},
            paramLabel = "NAME",
            converter = NotEmpty.class,
            description = "The namespace of the objects.")
    @Source(file = InFile.NEVER)
    private Optional<String> name = Optional.empty();

    public Optional<String> name() {
        return name;
    }

    public String orDefault() {
        return name.orElse("default");
    }

    /** For a namespace that is yet to be made. */
    public static final class Valid implements Conversions.Converter<String> {
        @Override
        public String convert(String text) {
            return Conversions.require(
                    Optional.of(text).filter(name -> name.matches("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")),
                    "a namespace's name, of up to 63 small letters, digits and inner dashes");
        }
    }

    /** A script whose variable is unset must not get another namespace, or all of them. */
    static final class NotEmpty implements Conversions.Converter<String> {
        @Override
        public String convert(String text) {
            return Conversions.require(Optional.of(text).filter(not(String::isEmpty)), "a namespace's name");
        }
    }
}
