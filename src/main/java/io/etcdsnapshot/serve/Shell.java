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
 * for the past. So ours is set once more, after the user's own start-up files, and each prompt tells whether it still holds.
 */
record Shell(Program plain, KubeconfigFile kubeconfig, ClientDirectory directory) {
    private static final List<String> LIKE_SH = List.of("sh", "dash", "ash", "ksh");

    private static final String PIN = """
            export KUBECONFIG="$ETCD_SNAPSHOT_KUBECONFIG"
            unset $(env | sed -n 's/^\\(HELM_KUBE[A-Z_]*\\)=.*/\\1/p') _none
            alias | grep -E 'kubectl|helm|k9s' | grep -iE 'kubeconfig|sudo' | sed 's/^/Warning: this leads to the live cluster: /' >&2
            PS1='$([ "$KUBECONFIG" = "$ETCD_SNAPSHOT_KUBECONFIG" ] && echo "($ETCD_SNAPSHOT_CONTEXT) ")'"$PS1"
            """;

    private static final String PIN_IN_FISH = """
            set -gx KUBECONFIG $ETCD_SNAPSHOT_KUBECONFIG
            for name in (set --names | string match 'HELM_KUBE*'); set -gx $name ''; end
            alias | grep -E 'kubectl|helm|k9s' | grep -iE 'kubeconfig|sudo' | sed 's/^/Warning: this leads to the live cluster: /' >&2
            functions --copy fish_prompt _users_prompt
            function fish_prompt
              set -l usual (_users_prompt | string collect)
              test "$KUBECONFIG" = "$ETCD_SNAPSHOT_KUBECONFIG"; and printf '(%s) ' $ETCD_SNAPSHOT_CONTEXT
              printf %s $usual
            end
            """;

    static boolean isKnown(Path program) {
        String name = String.valueOf(program.getFileName());
        return LIKE_SH.contains(name) || List.of("bash", "zsh", "fish").contains(name);
    }

    static String doubtOf(Path program, KubeconfigFile kubeconfig) {
        return "What runs under " + program.getFileName()
                + " may get another KUBECONFIG, and then is on the live cluster. `kubectl config current-context` must say "
                + kubeconfig.context() + ".";
    }

    Program pinned(Reporter reporter) {
        Path program = Path.of(plain.words().getFirst());
        if (!isKnown(program)) {
            reporter.warn(doubtOf(program, kubeconfig));
            return plain;
        }
        Program told = plain.and(
                List.of(),
                Map.of(
                        "ETCD_SNAPSHOT_KUBECONFIG",
                        kubeconfig.path().toString(),
                        "ETCD_SNAPSHOT_CONTEXT",
                        kubeconfig.context()));
        return switch (String.valueOf(program.getFileName())) {
            case "bash" -> told.and(List.of("--rcfile", startUp("bashrc", "~/.bashrc")), Map.of());
            case "zsh" -> told.and(List.of(), Map.of("ZDOTDIR", zshDirectory()));
            case "fish" -> told.and(List.of("--init-command", PIN_IN_FISH), Map.of());
            default -> told.and(List.of(), Map.of("ENV", startUp("shrc", ownOrElse("ENV", "''"))));
        };
    }

    /** zsh reads each of its files from the directory that ZDOTDIR names by then. */
    private String zshDirectory() {
        String ours = directory.path().toString();
        var _ = directory.write(
                ".zshenv",
                "ZDOTDIR=" + ownOrElse("ZDOTDIR", "~") + "\n" + source("\"$ZDOTDIR/.zshenv\"")
                        + "_users_zdotdir=$ZDOTDIR ZDOTDIR=" + Text.shellWord(ours) + "\n");
        var _ = directory.write(
                ".zshrc", "ZDOTDIR=$_users_zdotdir\n" + source("\"$ZDOTDIR/.zshrc\"") + "setopt prompt_subst\n" + PIN);
        return ours;
    }

    private String startUp(String name, String usersOwn) {
        return directory.write(name, source(usersOwn) + PIN).toString();
    }

    private String ownOrElse(String variable, String otherwise) {
        return Optional.ofNullable(plain.environment().get(variable))
                .map(Text::shellWord)
                .orElse(otherwise);
    }

    private static String source(String file) {
        return "if [ -r " + file + " ]; then . " + file + "; fi\n";
    }
}
