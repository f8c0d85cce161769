package io.etcdsnapshot.cli.command;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.cli.option.NamespaceOption;
import io.etcdsnapshot.cli.option.SelectionOptions;
import io.etcdsnapshot.cli.option.ViewOptions;
import io.etcdsnapshot.cli.output.ObjectPrinter;
import io.etcdsnapshot.cli.output.OutputFormat;
import io.etcdsnapshot.cli.output.RawPrinter;
import io.etcdsnapshot.cli.output.Screen;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.Found;
import io.etcdsnapshot.inspect.Gaps;
import io.etcdsnapshot.inspect.ObjectSelection;
import io.etcdsnapshot.inspect.Selection;
import io.etcdsnapshot.snapshot.Copy;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "get",
        header = "Print the objects in a snapshot, as kubectl printed them then.",
        description = """
                KIND is a plural, singular or short name, several with commas between them, or all, which
                is every kind. The namespace is default unless -n or -A says otherwise. An operand that
                starts with / is a raw key. The values of Secrets are printed only by -o yaml or -o json
                of the kind secret, or with --show-secrets. It needs no server.
                """,
        footer = {
            "sudo etcd-snapshot get latest all -n shop",
            "sudo etcd-snapshot get latest@14:00 pods -n shop -o wide",
            "sudo etcd-snapshot get latest secret db -n shop -o yaml",
            "sudo etcd-snapshot get latest deploy,sts -A --selector app=web -o name",
            "etcd-snapshot get ./snapshot.db /config/ --prefix"
        })
public final class GetCommand extends ObjectCommand {
    @Mixin
    private final NamespaceOption namespace = new NamespaceOption();

    @Mixin
    private final SelectionOptions selection = new SelectionOptions();

    @Mixin
    private final ViewOptions view = new ViewOptions();

    @Option(names = "--show-managed-fields", description = "Keep each object's managedFields in YAML and JSON.")
    @Source(file = InFile.NEVER)
    private boolean managedFields;

    @Option(
            names = "--raw",
            description = "Print the bytes of one object or key, decrypted but not decoded, and nothing else.")
    @Source(file = InFile.NEVER)
    private boolean raw;

    @Parameters(paramLabel = "SNAPSHOT KIND [NAME...]")
    private List<String> operands = List.of();

    @Override
    public Set<Concern> concerns() {
        return Stream.concat(super.concerns().stream(), Stream.of(Concern.KUBECTL_FORMATS))
                .collect(toSet());
    }

    @Override
    public List<String> snapshots() {
        return operands.stream().limit(1).toList();
    }

    @Override
    public Conclusion run(Invocation call) {
        if (operands.size() < 2) {
            throw Failure.usage(
                    "get takes a snapshot, and then a kind or a /key", "try `etcd-snapshot get latest all -A`");
        }
        List<String> words = operands.subList(1, operands.size());
        Selection wanted = view.rawKeys(words, namespace, selection)
                .map(Selection.class::cast)
                .orElseGet(() -> selection.objects(words, namespace));
        if (raw && (!wanted.isByName() || call.shared().format() != OutputFormat.TABLE)) {
            throw Failure.usage("--raw prints one value as it is", "name one object or one /key, and leave out -o");
        }
        try (ClusterState state = snapshots(call).openOrLive(operands.getFirst(), wanted::mayHold)) {
            if (operands.getFirst().equals("latest")) {
                call.console()
                        .info("Reading "
                                + state.snapshot().copy().map(Copy::location).orElseThrow() + ".");
            }
            var gaps = new Gaps();
            Printed printed = switch (wanted) {
                case Selection one when raw -> printBytes(one, state, gaps, call);
                case ObjectSelection objects -> print(objects, state, gaps, call);
                case Selection.RawKeys keys -> print(keys, state, gaps, call);
            };
            if (printed.masked()) {
                call.console().info("The values of Secrets are masked. --show-secrets prints them.");
            }
            warnOfOmissions(gaps, call);
            return Conclusion.of(
                    failuresIn(
                            gaps,
                            Stream.concat(state.snapshot().unlisted().stream(), printed.missing().stream())
                                    .toList()),
                    printed.count() > 0);
        }
    }

    private record Printed(long count, boolean masked, List<Failure> missing) {}

    private Printed print(ObjectSelection objects, ClusterState state, Gaps gaps, Invocation call) {
        Found found = Found.in(state, objects);
        Printed printed;
        try (Screen screen = call.screen()) {
            var printer = new ObjectPrinter(screen, state, objects, gaps);
            printer.print(
                    found,
                    call.shared().format(),
                    new ObjectPrinter.Shown(view.showsSecrets() || found.asksForSecrets(), managedFields));
            printed = new Printed(printer.printed(), printer.hasMaskedSecrets(), found.missing());
        }
        if (printed.count() == 0 && !objects.isByName() && gaps.unreadable().isEmpty()) {
            boolean namespaced = found.terms().stream().anyMatch(ObjectSelection.Resolved::isNamespaced);
            call.console()
                    .info(objects.namespace()
                            .filter(_ -> namespaced)
                            .map(name -> "No resources found in " + name + " namespace. -A looks in all of them.")
                            .orElse("No resources found."));
        }
        return printed;
    }

    private Printed print(Selection.RawKeys keys, ClusterState state, Gaps gaps, Invocation call) {
        List<Entry> entries = state.keys().sorted(_ -> true);
        if (entries.isEmpty() && keys.prefix()) {
            call.console().info("No keys found.");
        }

        try (Screen screen = call.screen()) {
            var printer =
                    new RawPrinter(screen, state, new ObjectPrinter.Shown(view.showsSecrets(), managedFields), gaps);
            printer.print(entries, call.shared().format());
            return new Printed(
                    entries.size() - gaps.unreadable().size(), printer.hasMaskedSecrets(), keys.missingIn(state));
        }
    }

    private Printed printBytes(Selection wanted, ClusterState state, Gaps gaps, Invocation call) {
        Found found = switch (wanted) {
            case ObjectSelection objects -> Found.in(state, objects);
            case Selection.RawKeys keys -> new Found(List.of(), state.keys().sorted(_ -> true), keys.missingIn(state));
        };
        if (found.items().size() + found.missing().size() > 1) {
            throw Failure.usage("--raw prints one value as it is", "name one object or one /key");
        }
        try (Screen screen = call.screen()) {
            found.items()
                    .forEach(
                            new RawPrinter(screen, state, new ObjectPrinter.Shown(view.showsSecrets(), true), gaps)
                                    ::printBytes);
        }
        return new Printed(found.items().size(), false, found.missing());
    }
}
