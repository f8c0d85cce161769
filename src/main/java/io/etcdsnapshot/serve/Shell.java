package io.etcdsnapshot.serve;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.Program;
import io.etcdsnapshot.text.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Many a node's {@code .bashrc} exports KUBECONFIG. Left to that, the shell would be on the live cluster while its user takes it
 * for the past. So ours is set once more, after the user's own start-up files.
 */
record Shell(Program plain, KubeconfigFile kubeconfig, ClientDirectory directory) {
    Program pinned(Reporter reporter) {
        String name = String.valueOf(Path.of(plain.words().getFirst()).getFileName());
        return switch (name) {
            case "bash" -> plain.and(List.of("--rcfile", startUp("bashrc", "~/.bashrc")), Map.of());
            case "sh", "dash", "ash", "ksh" ->
                plain.and(List.of(), Map.of("ENV", startUp("shrc", ownOrElse("ENV", "''"))));
            case "zsh" -> zsh();
            case "fish" ->
                plain.and(
                        List.of("--init-command", "set -gx KUBECONFIG $ETCD_SNAPSHOT_KUBECONFIG"),
                        Map.of("ETCD_SNAPSHOT_KUBECONFIG", kubeconfig.path().toString()));
            default -> {
                reporter.warn("If the start-up files of " + name
                        + " set KUBECONFIG, it is on the live cluster. `kubectl config current-context` must say "
                        + kubeconfig.context() + ".");
                yield plain;
            }
        };
    }

    /** zsh reads each of its files from the directory that ZDOTDIR names by then. */
    private Program zsh() {
        String ours = Text.shellWord(directory.path().toString());
        var _ = directory.write(
                ".zshenv",
                "ZDOTDIR=" + ownOrElse("ZDOTDIR", "~") + "\n" + source("\"$ZDOTDIR/.zshenv\"")
                        + "_users_zdotdir=$ZDOTDIR ZDOTDIR=" + ours + "\n");
        var _ = directory.write(".zshrc", "ZDOTDIR=$_users_zdotdir\n" + source("\"$ZDOTDIR/.zshrc\"") + pin());
        return plain.and(List.of(), Map.of("ZDOTDIR", directory.path().toString()));
    }

    private String startUp(String name, String usersOwn) {
        return directory.write(name, source(usersOwn) + pin()).toString();
    }

    private String ownOrElse(String variable, String otherwise) {
        return Optional.ofNullable(plain.environment().get(variable))
                .map(Text::shellWord)
                .orElse(otherwise);
    }

    private static String source(String file) {
        return "if [ -r " + file + " ]; then . " + file + "; fi\n";
    }

    private String pin() {
        return "export KUBECONFIG=" + Text.shellWord(kubeconfig.path().toString()) + "\n"
                + "unset HELM_KUBECONTEXT HELM_KUBEAPISERVER HELM_KUBETOKEN\n"
                + "PS1=\"(" + kubeconfig.context() + ") $PS1\"\n";
    }
}
