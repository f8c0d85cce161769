package io.etcdsnapshot.database;

import io.etcdsnapshot.os.Program;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The part of etcd's version that decides what its files look like. */
public record EtcdVersion(int major, int minor) {
    /** All that an etcd which we start gets. Before 3.5, it has to be talked into running on ARM. */
    public static final Map<String, String> ENVIRONMENT =
            Map.of("ETCD_UNSUPPORTED_ARCH", "arm64", "PATH", "/usr/bin:/bin");

    private static final Pattern FORM = Pattern.compile("v?(\\d{1,3})\\.(\\d{1,3})(?!\\d).*");
    private static final EtcdVersion OLDEST = new EtcdVersion(3, 4);
    private static final EtcdVersion NEWEST = new EtcdVersion(3, 7);

    /** Of text such as {@code 3.5}, {@code v3.5.16} or {@code 3.5.16-0}. */
    public static Optional<EtcdVersion> parse(String text) {
        Matcher parts = FORM.matcher(text);
        return parts.matches()
                ? Optional.of(new EtcdVersion(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2))))
                : Optional.empty();
    }

    /** Asks an etcd program. */
    public static Optional<EtcdVersion> of(Path program) {
        Program.Ending ending =
                new Program(List.of(program.toString(), "--version"), ENVIRONMENT).run(Duration.ofSeconds(30));
        return ending.output()
                .lines()
                .filter(line -> line.startsWith("etcd Version: "))
                .findFirst()
                .flatMap(line -> parse(line.replaceFirst(".*: ", "")));
    }

    public boolean isOlderThan(EtcdVersion other) {
        return major != other.major ? major < other.major : minor < other.minor;
    }

    /** Whether we know how to write a data directory for it. */
    public boolean isKnown() {
        return !isOlderThan(OLDEST) && !isTooNew();
    }

    public boolean isTooNew() {
        return NEWEST.isOlderThan(this);
    }

    @Override
    public String toString() {
        return major + "." + minor;
    }
}
