package io.etcdsnapshot.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import java.util.regex.Pattern;

/** How a program ended. */
public record Result(int exit, String out, String err) {
    public Result exited(int code) {
        assertThat(exit).as("exit code, after:\n%s%s", out, err).isEqualTo(code);
        return this;
    }

    public Result succeeded() {
        return exited(0);
    }

    public Result said(String... phrases) {
        assertThat(err).contains(phrases);
        return this;
    }

    public Result neverSaid(String... phrases) {
        assertThat(out + err).doesNotContain(phrases);
        return this;
    }

    /** It succeeded, and printed nothing but our own lines, with no warning among them. */
    public Result succeededCleanly() {
        assertThat(succeeded().err.lines())
                .allMatch(line -> line.matches("time=\"[-\\dT:Z+]+\" level=info msg=\".*\""));
        return this;
    }

    /** It ended with this code and exactly one error line, which holds these phrases. */
    public Result failed(int code, String... phrases) {
        exited(code);
        assertThat(err.lines()).allMatch(line -> line.startsWith("time="));
        assertThat(lines("error|fatal")).singleElement().asString().contains(phrases);
        return this;
    }

    public List<String> lines(String level) {
        return err.lines()
                .filter(line -> line.matches("\\S+ level=(" + level + ") .*"))
                .toList();
    }

    public JsonNode json() {
        return Programs.unchecked(() -> new ObjectMapper().readTree(out));
    }

    /** The name of the snapshot that a save reported. */
    public String saved() {
        return Pattern.compile("Snapshot (\\S+) saved\\.")
                .matcher(err)
                .results()
                .findFirst()
                .orElseThrow(() -> new AssertionError("nothing was saved:\n" + err))
                .group(1);
    }
}
