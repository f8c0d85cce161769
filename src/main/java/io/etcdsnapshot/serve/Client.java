package io.etcdsnapshot.serve;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Processes;
import io.etcdsnapshot.os.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The program that is run against a snapshot.
 *
 * @param isShell whether it is a shell that is to take commands from the keyboard
 */
public record Client(Path program, List<String> arguments, boolean isShell, Host host) {
    /** In which the launcher keeps the LC_ALL that it has replaced. */
    private static final String USERS_LOCALE = "ETCD_SNAPSHOT_USERS_LC_ALL";

    /** With no words, the user's shell. */
    public static Client of(List<String> words, Host host) {
        String name = words.isEmpty() ? host.variable("SHELL").orElse("/bin/sh") : words.getFirst();
        Path program = (name.contains("/") ? Optional.of(host.absolute(name)) : Program.find(name, host))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .orElseThrow(() -> Failure.usage(
                        "there is no program " + name + " to run",
                        "give its whole path, since sudo has a PATH of its own"));
        return new Client(
                program,
                words.stream().skip(1).toList(),
                words.isEmpty() || (words.size() == 1 && Shell.isKnown(program)),
                host);
    }

    /** Returns its exit code. */
    public int run(KubeconfigFile kubeconfig, ClientDirectory directory, Reporter reporter) {
        var environment = new HashMap<>(host.environment());
        // These would lead helm past the kubeconfig, to the live cluster.
        environment.keySet().removeIf(name -> name.startsWith("HELM_KUBE"));
        environment.put("KUBECONFIG", kubeconfig.path().toString());
        environment.put("KUBECACHEDIR", directory.path().resolve("cache").toString());
        if (environment.remove(USERS_LOCALE) != null) {
            environment.compute("LC_ALL", (_, _) -> host.variable(USERS_LOCALE).orElse(null));
        }
        Program plain = new Program(
                Stream.concat(Stream.of(program.toString()), arguments.stream()).toList(), environment);
        if (isShell) {
            return new Shell(plain, kubeconfig, directory)
                    .pinned(reporter)
                    .runInForeground(host.workingDirectory(), Processes::hangUp);
        } else if (List.of("tmux", "screen", "sudo", "su").contains(String.valueOf(program.getFileName()))) {
            reporter.warn(Shell.doubtOf(program, kubeconfig));
        }
        return plain.runInForeground(host.workingDirectory(), ProcessHandle::destroy);
    }
}
