package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.Gaps;
import io.etcdsnapshot.kube.object.Reading;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.serve.Client;
import io.etcdsnapshot.serve.ClientDirectory;
import io.etcdsnapshot.serve.KubeconfigFile;
import io.etcdsnapshot.serve.LoopbackServer;
import io.etcdsnapshot.serve.ServedCluster;
import io.etcdsnapshot.text.Text;
import io.etcdsnapshot.tls.LoopbackIdentity;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "serve",
        header = "Let kubectl, helm or k9s look at a snapshot or a moment.",
        description = """
                It runs COMMAND with KUBECONFIG set to a read-only API server for SNAPSHOT, and ends with
                that command's exit code. With no COMMAND it starts your shell. The server listens on
                127.0.0.1 alone, and answers only those who have its kubeconfig. It needs no cluster.
                """,
        footer = {
            "sudo etcd-snapshot serve latest --at 14:00 -- k9s",
            "sudo etcd-snapshot serve latest -- kubectl describe deployment web -n shop",
            "etcd-snapshot serve ./snapshot.db --write-kubeconfig past.yaml"
        })
public final class ServeCommand extends ObjectCommand {
    @Option(
            names = "--write-kubeconfig",
            paramLabel = "FILE",
            description = "Write the kubeconfig to this new file, and with no COMMAND serve until stopped.")
    @Source(file = InFile.NEVER)
    private Optional<Path> kubeconfig = Optional.empty();

    @Parameters(paramLabel = "SNAPSHOT [-- COMMAND...]")
    private List<String> operands = List.of();

    /** Requests add to it side by side. */
    private final Gaps gaps = new Gaps();

    @Override
    public List<String> snapshots() {
        return operands.stream().limit(1).toList();
    }

    @Override
    public boolean takesACommand() {
        return true;
    }

    @Override
    public Conclusion run(Invocation call) {
        Optional<Client> client = client(call);
        Optional<Path> file = kubeconfig.map(path -> call.host().absolute(path.toString()));
        file.ifPresent(KubeconfigFile::requireFree);
        try (Task<LoopbackIdentity> identity = Task.start(LoopbackIdentity::generate);
                ClusterState state = snapshots(call).toServe(operands.getFirst())) {
            state.snapshot()
                    .unlisted()
                    .forEach(failure ->
                            call.console().warn("There may be a newer snapshot: " + failure.sentence() + "."));
            var cluster = new ServedCluster(state, this::note);
            List<String> unserved = cluster.unservedKinds();
            if (!unserved.isEmpty()) {
                call.console()
                        .warn(
                                "The objects of " + Text.some(unserved)
                                        + " are not served, since the snapshot has no definition of them that can be used. `etcd-snapshot get SNAPSHOT all -A` shows them.");
            }
            cluster.troubleWithSecrets()
                    .ifPresent(failure -> call.console()
                            .warn("Secrets will be missing, and with them Helm's releases: " + failure.sentence()
                                    + "."));
            try (var server = new LoopbackServer(cluster, identity.join(), call.console())) {
                return serve(server, state.snapshot(), client, file, call);
            } finally {
                tellOfGaps(call);
            }
        }
    }

    /** Empty if only the kubeconfig is wanted. */
    private Optional<Client> client(Invocation call) {
        int dashes = operands.indexOf("--");
        if ((dashes < 0 ? operands.size() : dashes) != 1 || dashes == operands.size() - 1) {
            throw Failure.usage(
                    "serve takes one snapshot, and then -- and a command",
                    "try `etcd-snapshot serve latest -- kubectl get pods -A`");
        } else if (dashes < 0 && kubeconfig.isPresent()) {
            return Optional.empty();
        } else if (dashes < 0 && !call.console().hasKeyboard()) {
            throw Failure.usage(
                    "there is no terminal for a shell", "give a command after --, or a file with --write-kubeconfig");
        }
        return Optional.of(Client.of(operands.stream().skip(2).toList(), call.host()));
    }

    private static Conclusion serve(
            LoopbackServer server,
            OpenSnapshot snapshot,
            Optional<Client> client,
            Optional<Path> file,
            Invocation call) {
        String serving = "Serving " + snapshot.name() + ", as of "
                + snapshot.time().truncatedTo(ChronoUnit.SECONDS) + ", read-only.";
        if (client.isEmpty()) {
            try (var written = KubeconfigFile.write(file.orElseThrow(), server, snapshot.time())) {
                call.console()
                        .info(serving + " Try `kubectl --kubeconfig "
                                + Text.shellWord(written.path().toString()) + " get pods -A`. Ctrl-C ends it.");
                while (true) {
                    Interrupted.sleep(Duration.ofDays(1));
                }
            }
        }
        try (var directory = ClientDirectory.create(call.host());
                var written = KubeconfigFile.write(
                        file.orElse(directory.path().resolve("kubeconfig")), server, snapshot.time())) {
            call.console()
                    .info(serving
                            + (client.get().isShell()
                                    ? " kubectl shows that moment while the prompt starts with (" + written.context()
                                            + "). `exit` ends it."
                                    : ""));
            return new Conclusion.Relayed(client.get().run(written, directory, call.console()));
        }
    }

    private synchronized void note(Reading lacking) {
        var _ = gaps.note(lacking);
    }

    /** Each went to its client as a warning, but not every client shows those. */
    private synchronized void tellOfGaps(Invocation call) {
        List<Failure> unread = failuresIn(gaps, List.of());
        if (!unread.isEmpty()) {
            call.console()
                    .warn("The answers lacked "
                            + Text.some(gaps.unreadable().stream()
                                    .map(value -> value.key().toString())
                                    .toList()) + ". " + unread.getLast().sentence() + ".");
        }
        gaps.omissions()
                .forEach(omission -> call.console()
                        .warn(omission.first() + " has " + omission.fields()
                                + ". That was left out, there and wherever else it is."));
    }
}
