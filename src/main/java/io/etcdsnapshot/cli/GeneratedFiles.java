package io.etcdsnapshot.cli;

import io.etcdsnapshot.cli.manual.Completions;
import io.etcdsnapshot.cli.manual.ManPages;
import io.etcdsnapshot.cli.manual.Manual;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;

/** Writes the man pages and completions into a checkout. {@code scripts/generate} runs it. */
public final class GeneratedFiles {
    public static void main(String[] arguments) throws IOException {
        for (var file : all().entrySet()) {
            Files.writeString(Path.of(arguments[0], file.getKey()), file.getValue());
        }
    }

    /** Each file's text, by its path. */
    static SortedMap<String, String> all() {
        Manual manual = CommandTree.whole().manual();
        var files = new TreeMap<String, String>();
        files.put("completions/etcd-snapshot.bash", Completions.bash(manual));
        files.put("completions/_etcd-snapshot", Completions.zsh(manual));
        files.put("completions/etcd-snapshot.fish", Completions.fish(manual));
        files.put("man/etcd-snapshot.1", ManPages.overview(manual));
        for (Manual.Page command : manual.commands()) {
            files.put("man/etcd-snapshot-" + command.name() + ".1", ManPages.of(command));
        }
        return files;
    }

    private GeneratedFiles() {}
}
