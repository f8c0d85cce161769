package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Conversions;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.inspect.ObjectSelection;
import io.etcdsnapshot.kube.object.LabelSelector;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;

/** For the commands that work on many objects. */
public final class SelectionOptions {
    @Option(
            names = {"--all-namespaces", "-A"},
            description = "Every namespace, and the objects that have none.")
    @Source(file = InFile.NEVER)
    private boolean everywhere;

    @Option(
            names = "--selector",
            paramLabel = "LABELS",
            converter = Labels.class,
            description = "Only the objects with these labels, such as app=web,tier!=db. It has no -l, which is --log.")
    @Source(file = InFile.NEVER)
    private Optional<LabelSelector> labels = Optional.empty();

    public LabelSelector labels() {
        return labels.orElse(LabelSelector.ANY);
    }

    public boolean isGiven() {
        return everywhere || labels.isPresent();
    }

    /** The namespace that was named, if any. */
    public Optional<String> named(NamespaceOption namespace) {
        if (everywhere && namespace.name().isPresent()) {
            throw Failure.usage("-n and -A cannot be used together", "leave one of them out");
        }
        return namespace.name();
    }

    /** As in kubectl, it takes {@code -A} to look beyond {@code default}. */
    public ObjectSelection objects(List<String> operands, NamespaceOption namespace) {
        Optional<String> where =
                named(namespace).or(() -> everywhere ? Optional.empty() : Optional.of(namespace.orDefault()));
        return ObjectSelection.parse(operands, where, labels());
    }

    /** As above, for a command that writes them. Without operands, it is all that the flags select. */
    public ObjectSelection objectsToWrite(String command, List<String> operands, NamespaceOption namespace) {
        if (!operands.isEmpty() && operands.getFirst().startsWith("/")) {
            throw Failure.usage(
                    command + " works through the API server, and so takes no raw key", "name a KIND and a NAME");
        }
        return objects(operands.isEmpty() ? List.of(ObjectSelection.ALL) : operands, namespace);
    }

    static final class Labels implements Conversions.Converter<LabelSelector> {
        @Override
        public LabelSelector convert(String text) {
            return LabelSelector.parse(text);
        }
    }
}
