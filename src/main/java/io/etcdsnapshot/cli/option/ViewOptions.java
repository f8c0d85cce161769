package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.inspect.ChangeScope;
import io.etcdsnapshot.inspect.Comparison;
import io.etcdsnapshot.inspect.ObjectSelection;
import io.etcdsnapshot.inspect.Selection;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;

/** For the commands that print what a snapshot holds. */
public final class ViewOptions {
    @Option(
            names = "--prefix",
            description = "Take each /KEY as the start of many keys. A key then need not start with a slash.")
    @Source(file = InFile.NEVER)
    private boolean prefix;

    @Option(names = "--show-secrets", description = "Print the values of Secrets, which are otherwise masked.")
    @Source(file = InFile.NEVER)
    private boolean secrets;

    public boolean showsSecrets() {
        return secrets;
    }

    /** Of the operands after any snapshots, which may be none. Unlike kubectl, it takes every namespace unless one is named. */
    public ChangeScope scope(
            List<String> operands, NamespaceOption namespace, SelectionOptions selection, Comparison comparison) {
        Optional<String> where = selection.named(namespace);
        Optional<Selection> named = rawKeys(operands, namespace, selection)
                .map(Selection.class::cast)
                .or(() -> operands.isEmpty()
                        ? Optional.empty()
                        : Optional.of(ObjectSelection.parse(operands, where, selection.labels())));
        return new ChangeScope(named, where, selection.labels(), comparison);
    }

    /** Empty if the operands name objects. */
    public Optional<Selection.RawKeys> rawKeys(
            List<String> operands, NamespaceOption namespace, SelectionOptions selection) {
        if (!prefix && (operands.isEmpty() || !operands.getFirst().startsWith("/"))) {
            return Optional.empty();
        } else if (operands.isEmpty()) {
            throw Failure.usage(
                    "--prefix needs the start of a key", "give / for every key that starts with one, or '' for all");
        } else if (namespace.name().isPresent() || !selection.labels().isAny()) {
            throw Failure.usage(
                    "a raw key has no namespace and no labels", "name a kind instead, or leave out -n and --selector");
        }
        return Optional.of(
                new Selection.RawKeys(operands.stream().distinct().map(Key::of).toList(), prefix));
    }
}
