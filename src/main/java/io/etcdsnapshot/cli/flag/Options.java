package io.etcdsnapshot.cli.flag;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.config.Resolver;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.Setting;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import picocli.CommandLine.TypeConversionException;

/** The options of the running command, each bound to the value that the {@link Resolver} finds for it. */
public final class Options {
    private final List<OptionInfo> all;
    private final Set<Concern> concerns;
    private final Resolver resolver;
    private final Host host;

    public Options(List<OptionInfo> all, Set<Concern> concerns, Resolver resolver, Host host) {
        this.all = all;
        this.concerns = concerns;
        this.resolver = resolver;
        this.host = host;
    }

    /** Fills the fields that a mixin or a command itself declares. A value that does not convert is refused. */
    public <T> T fill(T owner) {
        for (OptionInfo option : declaredBy(owner)) {
            if (option.affects(concerns) || !option.concern().orElseThrow().isCheckedOnlyWhenUsed()) {
                option.spec().setValue(valueOf(option));
            }
        }
        return owner;
    }

    /** Fills a few fields ahead of their mixin's others, whose mistakes are not to be reported yet. */
    public void fillEarly(String... spellings) {
        for (String spelling : spellings) {
            OptionInfo option = named(spelling);
            option.spec().setValue(valueOf(option));
        }
    }

    /** An {@code Optional} field tells whether the option was set, so its default is left to the code that reads it. */
    private Object valueOf(OptionInfo option) {
        Optional<Setting> setting = setting(option);
        if (setting.isEmpty() && option.isList()) {
            return List.of();
        } else if (setting.isEmpty()) {
            return option.spec().typeInfo().isOptional()
                    ? Optional.empty()
                    : Conversions.convert(option, option.byDefault(), host);
        }
        try {
            return Conversions.convert(option, setting.get().value(), host);
        } catch (TypeConversionException e) {
            throw Failure.usage(
                    "invalid value \"" + option.shown(setting.get().value()) + "\" for " + option.spelling() + " ("
                            + setting.get().origin() + ")",
                    "it takes " + e.getMessage());
        }
    }

    /** The text and its origin, unless the option is left at its default. */
    public Optional<Setting> setting(OptionInfo option) {
        return resolver.find(option.key());
    }

    /** A variable may be there for another program, so it says little of what the operator wants from us. */
    public Optional<Setting> outsideEnvironment(OptionInfo option) {
        return resolver.find(new Resolver.Key(option.names(), option.key().file(), List.of(), option.isList()));
    }

    public boolean differsFromDefault(OptionInfo option) {
        return !valueOf(option).equals(Conversions.convert(option, option.byDefault(), host));
    }

    public OptionInfo named(String spelling) {
        return all.stream()
                .filter(option -> option.spelling().equals(spelling))
                .findFirst()
                .orElseThrow();
    }

    public List<OptionInfo> declaredBy(Object owner) {
        return all.stream().filter(option -> option.owner().isInstance(owner)).toList();
    }

    public boolean isOnCommandLine(String spelling) {
        return setting(named(spelling)).filter(Setting::onCommandLine).isPresent();
    }

    /** Those of a mixin's options that the command line sets. */
    public List<OptionInfo> onCommandLine(Object mixin) {
        return declaredBy(mixin).stream()
                .filter(option -> setting(option).filter(Setting::onCommandLine).isPresent())
                .toList();
    }

    /** The command line's flags that pass a test, as words that would set them again. No secret is among them. */
    public List<String> repeat(Predicate<String> spelling) {
        return all.stream()
                .filter(option -> spelling.test(option.spelling()))
                .flatMap(option -> setting(option)
                        .filter(given -> given.onCommandLine()
                                && option.shown(given.value()).equals(given.value()))
                        .stream()
                        .flatMap(given -> given.items().stream())
                        .map(given -> option.spelling()
                                + (option.isSwitch() && given.value().equals("true") ? "" : "=" + given.value())))
                .sorted()
                .toList();
    }

    /** A value as {@code doctor} shows it. */
    public static Setting shown(OptionInfo option, Setting setting) {
        return setting.withValue(option.shown(setting.value()).replace(Setting.SEPARATOR, ", "));
    }

    /** Every secret that is set, whether this command uses it or not. */
    public List<Secret> secrets() {
        return all.stream()
                .filter(OptionInfo::isSecret)
                .flatMap(option -> setting(option).stream())
                .map(setting -> new Secret(setting.value()))
                .toList();
    }
}
