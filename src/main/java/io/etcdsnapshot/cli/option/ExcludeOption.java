package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.inspect.ObjectSelection;
import io.etcdsnapshot.kube.object.LabelSelector;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** For the commands that write many objects. */
public final class ExcludeOption {
    @Option(
            names = "--exclude",
            paramLabel = "KIND[/NAME]",
            description = "Leave these objects out, even if others need them. It can be repeated.")
    @Source(file = InFile.NEVER)
    private List<String> words = List.of();

    public List<ObjectSelection> objects() {
        return words.stream()
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .map(word -> ObjectSelection.parse(List.of(word), Optional.empty(), LabelSelector.ANY))
                .toList();
    }
}
