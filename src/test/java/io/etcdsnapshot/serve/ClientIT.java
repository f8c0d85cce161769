package io.etcdsnapshot.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.Desk;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Tool;
import io.etcdsnapshot.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The command or the shell that {@code serve} runs, and what is left afterwards. */
class ClientIT {
    private final Desk desk = new Desk();
    private final Path home = Programs.newDirectory();
    private final Path temporary = Programs.newDirectory();
    private final Path snapshot =
            desk.directory.resolve(desk.store(Desk.with(Desk.cluster(), "ConfigMap", "configmaps/default/old", "", "")
                    .put(Desk.SECRET, Desk.encrypted("hunter2", 1))));
    private final Tool tool = Tool.BARE.withVariable("TMPDIR", temporary).withVariable("HOME", home);

    @AfterEach
    void nothingIsLeft() {
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void theCommandGetsItsWordsAsTheyAreAndItsExitCodeIsOurs() {
        Result result = tool.withVariable("LC_ALL", "C")
                .withVariable("HELM_KUBECONTEXT", "live")
                .run(
                        "serve",
                        snapshot,
                        "--",
                        "sh",
                        "-c",
                        "echo \"$*|$LC_ALL|$HELM_KUBECONTEXT\"; stat -c %a \"$KUBECONFIG\"; exit 42",
                        "sh",
                        "--help",
                        "--",
                        "-l",
                        "é");
        assertThat(result.exited(42).out()).isEqualTo("--help -- -l é|C|\n600\n");
    }

    @Test
    void secretsAreDecryptedOrElseNamedOnceMoreAtTheEnd() {
        List<String> get = List.of("--", "kubectl", "get", "secrets", "-o=jsonpath={..password}");
        assertThat(tool.run("serve", snapshot, "--encryption-config", desk.keys(), get)
                        .succeededCleanly()
                        .out())
                .isEqualTo(Desk.base64("hunter2"));
        tool.run("serve", snapshot, get)
                .succeeded()
                .said(
                        "Warning: " + Desk.SECRET + " cannot be read",
                        "Secrets will be missing",
                        "The answers lacked " + Desk.SECRET,
                        "--encryption-config");
        assertThat(home).isEmptyDirectory();
    }

    @Test
    void aSignalEndsTheCommandToo() {
        Path pid = home.resolve("pid");
        try (var serving =
                tool.start("serve", snapshot, "--", "sh", "-c", "echo $$ >$0.new; mv $0.new $0; exec sleep 600", pid)) {
            Programs.awaitServer(serving, () -> Files.exists(pid));
            serving.signal("TERM").finish().exited(143);
        }
        assertThat(ProcessHandle.of(Long.parseLong(Programs.read(pid).strip()))).isEmpty();
    }

    private Result atATerminal(String shell, String typed, String... command) {
        String line = Text.shellCommand(Stream.concat(
                        Stream.of(
                                "env",
                                "--default-signal=INT",
                                "SHELL=" + shell,
                                Tool.PROGRAM.toString(),
                                "serve",
                                snapshot.toString()),
                        Stream.of(command))
                .toList());
        return Programs.start(
                        tool.environment(),
                        List.of("script", "--quiet", "--return", "--command", "exec " + line, "/dev/null"))
                .finish(typed);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/bin/bash", "/bin/sh"})
    void aShellIsOnThePastEvenIfItsStartUpFileSaysOtherwise(String shell) {
        Programs.write(home.resolve(".bashrc"), "export KUBECONFIG=/nowhere; PS1='mine$ '\n");
        assertThat(atATerminal(shell, "kubectl get configmaps -o name\nexit 7\n")
                        .exited(7)
                        .out())
                .contains("configmap/old", "(as-of-2023-11-14T22:13:20Z) ")
                .doesNotContain("Warning: this");
    }

    @Test
    void thePromptLosesItsMarkWithTheKubeconfigAndAnAliasThatLeadsAwayIsNamed() {
        Programs.write(home.resolve(".bashrc"), "PS1='mine$ '; alias k='sudo kubectl'\n");
        assertThat(atATerminal("/bin/sh", "export KUBECONFIG=/nowhere\nexit\n", "--", "bash")
                        .succeeded()
                        .out())
                .contains("leads to the live cluster: alias k=", "Z) mine$ export")
                .doesNotContain("Z) mine$ exit");
    }

    @Test
    void ctrlCIsTheCommandsToDealWith() {
        // It waits until serve has let go of the key, and then sends what the terminal would.
        String command =
                "trap '' INT; until grep -q '^SigIgn:.*[2367abef]$' /proc/$PPID/status; do sleep 0.05; done; kill -INT 0; kubectl get configmaps -o name";
        assertThat(atATerminal("/bin/sh", "", "--", "sh", "-c", command)
                        .succeeded()
                        .out())
                .contains("configmap/old");
    }
}
