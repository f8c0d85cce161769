package io.etcdsnapshot.distribution;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.text.Setting;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServerConfigTest {
    private static final String CLEAN = "etcd-s3: true\netcd-snapshot-retention: 12\netcd-s3-folder: größe\n";

    @TempDir
    Path directory;

    private ServerConfig load(byte[] content) {
        return ServerConfig.load(Programs.write(directory.resolve("config.yaml"), content));
    }

    private ServerConfig load(String text) {
        return load(text.getBytes(UTF_8));
    }

    private static String value(ServerConfig config, String... keys) {
        return config.last(List.of(keys)).map(Setting::value).orElse("unset");
    }

    static Stream<byte[]> asPeopleSaveThem() {
        Stream<String> texts = Stream.of(
                CLEAN.replace("\n", "\r\n"),
                CLEAN.replace("\n", "\r"),
                "\uFEFF" + CLEAN,
                "\uFEFF# comment\r\n---\r\n" + CLEAN,
                "---\n" + CLEAN + "---\netcd-s3: false\n",
                CLEAN.replace("true", "yes").replace("12", "\"12\""),
                CLEAN.replace("true", "'true'").replace("12", "014").strip(),
                CLEAN.replace("\n", "   # why\n\n"),
                CLEAN.replace(": ", ":\t"),
                CLEAN.replace("12", "'12'").replace("\n", "\t# why\n"),
                "other: &count 12\n" + CLEAN.replace("12", "*count"),
                "{\"etcd-s3\": true, \"etcd-snapshot-retention\": 12,\n\t\"etcd-s3-folder\": \"größe\"}");
        return Stream.concat(
                texts.map(text -> text.getBytes(UTF_8)),
                Stream.of(
                        CLEAN.getBytes(StandardCharsets.UTF_16),
                        ("\uFEFF" + CLEAN).getBytes(StandardCharsets.UTF_16LE)));
    }

    @ParameterizedTest
    @MethodSource
    void asPeopleSaveThem(byte[] content) {
        ServerConfig config = load(content);
        assertThat(Stream.of("etcd-s3", "etcd-snapshot-retention", "etcd-s3-folder")
                        .map(key -> value(config, key)))
                .containsExactly("true", "12", "größe");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "# only a comment\n", "---\n", "\uFEFF", "\r\n"})
    void aFileWithNothingInItSetsNothing(String text) {
        assertThat(value(load(text), "etcd-s3")).isEqualTo("unset");
    }

    @Test
    void dropInsReplaceOrAppendInNameOrder() {
        Programs.write(directory.resolve("config.yaml.d/9.YML"), "s3-bucket: last\netcd-arg+: [c]");
        Programs.write(directory.resolve("config.yaml.d/10.yaml"), "etcd-s3-bucket: middle\netcd-arg+: b\nname+: only");
        Programs.write(directory.resolve("config.yaml.d/99.yaml.bak"), "not: [yaml");
        ServerConfig config = load("s3-bucket: first\netcd-arg: a");

        assertThat(value(config, "s3-bucket", "etcd-s3-bucket")).isEqualTo("last");
        assertThat(config.all("etcd-arg")).map(Setting::value).containsExactly("a", "b", "c");
        assertThat(value(config, "name")).isEqualTo("only");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "token: \"MARKER",
                "token: MARKER: x",
                "token: *MARKER",
                "token: \"\\qMARKER\"",
                "token: !MARKER!x y",
                "token: [MARKER",
                "\ttoken: MARKER",
                "token: MARKER\001",
                "token:MARKER\nb: c"
            })
    void aBrokenFileIsNamedWithItsLineAndNeverQuoted(String broken) {
        assertThatThrownBy(() -> load("a: b\n" + broken))
                .isInstanceOf(Failure.class)
                .hasMessageContainingAll("config.yaml", "line 2")
                .hasMessageNotContaining("MARKER")
                .hasNoCause();
    }

    @Test
    void filesPastTheLimitsAreRefused() {
        assertThatThrownBy(() -> load("#".repeat((1 << 20) + 1))).hasMessageContaining("limit of 1 MiB");
        assertThatThrownBy(() -> load("a: " + "[".repeat(100_000))).hasMessageContaining("50 levels");
        assertThatThrownBy(() -> load("a: &a [x]\nb: [" + "*a,".repeat(60) + "]"))
                .hasMessageContaining("50 aliases");
        assertThatThrownBy(() -> load("- a list")).hasMessageContaining("line 1 is not a `key: value` line");
        assertThatThrownBy(() -> ServerConfig.load(Path.of("/dev/zero"))).hasMessageContaining("limit of 1 MiB");
    }
}
