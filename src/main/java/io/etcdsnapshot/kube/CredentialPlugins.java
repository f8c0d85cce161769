package io.etcdsnapshot.kube;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import io.fabric8.kubernetes.api.model.ExecConfig;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Runs the program that a kubeconfig names for its credentials. fabric8 would wait for it without end. */
final class CredentialPlugins implements AutoCloseable {
    private static final String ADVICE = "try it with kubectl, or give another --kubeconfig";

    private final Duration limit;
    private final Set<Process> running = new HashSet<>();
    private boolean closed;

    CredentialPlugins(Duration limit) {
        this.limit = limit;
    }

    /** The status of the ExecCredential that it prints. No message quotes its arguments or output: both may be secret. */
    JsonNode run(ExecConfig plugin, Path kubeconfig) {
        String name = "the credential plugin " + plugin.getCommand() + " of " + kubeconfig;
        try {
            Process process = start(command(plugin, kubeconfig));
            try (InputStream output = process.getInputStream()) {
                if (!process.waitFor(limit)) {
                    throw Failure.of(name + " did not finish within " + Text.duration(limit), ADVICE);
                } else if (process.exitValue() != 0) {
                    throw Failure.of(name + " failed with exit code " + process.exitValue(), ADVICE);
                }
                // The stream has no end while a helper that the plugin left running holds it open.
                JsonNode status =
                        Json.parse(output.readNBytes(output.available())).path("status");
                if (!status.hasNonNull("token") && !status.hasNonNull("clientKeyData")) {
                    throw Failure.of(name + " printed neither a token nor a key", ADVICE);
                }
                return status;
            } finally {
                end(process);
            }
        } catch (IOException e) {
            throw Failure.of(name + " cannot be run (" + Causes.rootMessage(e) + ")", ADVICE, e);
        } catch (InterruptedException e) {
            throw Interrupted.now();
        }
    }

    private static ProcessBuilder command(ExecConfig plugin, Path kubeconfig) {
        String program = requireNonNullElse(plugin.getCommand(), "");
        var words = new ArrayList<String>();
        words.add(program.contains("/") ? kubeconfig.resolveSibling(program).toString() : program);
        words.addAll(requireNonNullElse(plugin.getArgs(), List.of()));
        var command = new ProcessBuilder(words)
                .redirectInput(new File("/dev/null"))
                .redirectError(ProcessBuilder.Redirect.DISCARD);

        ObjectNode request = Json.object().put("kind", "ExecCredential").put("apiVersion", plugin.getApiVersion());
        request.putObject("spec").put("interactive", false);
        command.environment().put("KUBERNETES_EXEC_INFO", Json.compact(request));
        if (plugin.getEnv() != null) {
            plugin.getEnv().forEach(variable -> command.environment().put(variable.getName(), variable.getValue()));
        }
        return command;
    }

    private synchronized Process start(ProcessBuilder command) throws IOException {
        if (closed) {
            throw Interrupted.now();
        }
        Process process = command.start();
        running.add(process);
        return process;
    }

    private synchronized void end(Process process) {
        if (running.remove(process) && process.isAlive()) {
            // Its children can be found only while it lives.
            List<ProcessHandle> children = process.descendants().toList();
            process.destroyForcibly();
            children.forEach(ProcessHandle::destroyForcibly);
        }
    }

    /** Kills what still runs, since our own process may end before the thread that waits for it can. */
    @Override
    public synchronized void close() {
        closed = true;
        List.copyOf(running).forEach(this::end);
    }
}
