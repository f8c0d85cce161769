package io.etcdsnapshot.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** The lines that count in a file of age keys, as age itself reads it. */
final class KeyLines {
    static final String SECRET = "AGE-SECRET-KEY-";

    /** Each line that is neither blank nor a comment, with its place. */
    static List<Setting> of(Path file) {
        List<String> lines = new String(SmallFiles.read(file), UTF_8)
                .replace("\ufeff", "")
                .lines()
                .toList();
        return IntStream.range(0, lines.size())
                .mapToObj(i -> new Setting(lines.get(i).strip(), file + " line " + (i + 1)))
                .filter(line -> !line.value().isEmpty() && !line.value().startsWith("#"))
                .toList();
    }

    private KeyLines() {}
}
