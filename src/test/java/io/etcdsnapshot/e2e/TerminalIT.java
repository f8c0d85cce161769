package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The built program at a real terminal, and under a real shell's completion. */
class TerminalIT {
    private static final String NAME = "on-demand-n1-1700000000";

    private final TestNode node = new TestNode("n1", "k3s").holding(List.of(NAME));

    private String listAt(String setUp) {
        String line = setUp + "; '" + Tool.PROGRAM + "' list --config '" + node.config + "'";
        return Programs.run("script", "--quiet", "--return", "--command", line, "/dev/null")
                .succeeded()
                .out();
    }

    @Test
    void aTableFitsTheTerminalUnlessThatHasNoSize() {
        assertThat(listAt("stty cols 60").lines())
                .hasSize(2)
                .allMatch(line -> line.length() <= 60)
                .anyMatch(line -> line.contains(NAME + " local "));
        assertThat(listAt("stty cols 0")).contains("file://");
        assertThat(listAt("stty cols 60; export COLUMNS=500")).contains("file://");
    }

    /** The line is split as bash splits it. */
    @ParameterizedTest
    @CsvSource({
        "restore on-, restore on-," + NAME,
        "list --store=l, list --store = l, local",
        "get latest secr, get latest secr, secrets"
    })
    void bashOffersWhatTheProgramSuggests(String typed, String split, String expected) {
        String script = """
                source "$0"
                COMP_LINE="$1 $2" COMP_WORDS=($1 $3)
                COMP_POINT=${#COMP_LINE} COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                _etcd_snapshot
                echo "${COMPREPLY[*]}"
                """;
        Path completion = Path.of("completions/etcd-snapshot.bash").toAbsolutePath();
        assertThat(Programs.run(
                                "bash",
                                "-c",
                                script,
                                completion,
                                Tool.PROGRAM + " --config " + node.config,
                                typed,
                                split)
                        .succeeded()
                        .out())
                .isEqualTo(expected + "\n");
    }

    @Test
    void anEmptyFolderOfABucketPointsToTheOnesThatHaveSnapshots() {
        TestBucket bucket = Minio.plain().newBucket();
        bucket.put(NAME, Samples.snapshot(1));
        Tool list = node.tool().inProcess().with("list", bucket.flags());
        String hint = "but there are some in " + bucket.location("") + ". --s3-folder says";

        list.run("--s3-folder=").succeededCleanly().said(hint);
        list.run("--s3-folder=typo").succeededCleanly().said(hint);
        assertThat(list.run().succeeded().err()).isEmpty();
    }
}
