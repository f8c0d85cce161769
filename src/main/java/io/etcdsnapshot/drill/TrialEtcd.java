package io.etcdsnapshot.drill;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.database.EtcdVersion;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.etcd.EtcdAccess;
import io.etcdsnapshot.etcd.EtcdClient;
import io.etcdsnapshot.etcd.EtcdConnection;
import io.etcdsnapshot.etcd.MemberStatus;
import io.etcdsnapshot.os.Descriptor;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Program;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An etcd on a drill's data directory. It listens only on Unix sockets in a private directory, because a loopback port
 * would hand the cluster's Secrets to every user of the machine.
 */
final class TrialEtcd implements AutoCloseable {
    static final String NAME = "drill";
    /** etcd wants the form of a host and a port, and makes a socket of that name. */
    static final String PEER_URL = "unix://localhost:2380";

    private static final String CLIENT_SOCKET = "localhost:2379";
    private static final Duration LIMIT = Duration.ofMinutes(10);
    private static final Duration POLL = Duration.ofMillis(50);
    /** The shell becomes etcd, and its child kills that once our end of stdin closes, as it does even if we are killed. */
    private static final String TETHERED = "exec 3<&0; { read -r _ <&3; kill -KILL $$; } >/dev/null 2>&1 & exec \"$@\"";

    private static final Pattern FATAL = Pattern.compile("panic|fatal| C \\| ");

    private final Process process;
    private final Descriptor directory;
    private final Path log;
    private final Endpoint endpoint;
    private final EtcdClient client;

    /** Starts it, and does not wait. */
    TrialEtcd(Path program, Path dataDir, Host host, Reporter reporter) throws IOException {
        Path scratch = Trees.parent(dataDir);
        this.log = scratch.resolve("etcd.log");
        this.directory = Descriptor.ofDirectory(scratch);
        // A socket's path may have only 108 bytes, so it is reached through the descriptor.
        this.endpoint = Endpoint.ofClientUrl("unix://" + directory.path().resolve(CLIENT_SOCKET), false)
                .orElseThrow();
        var access = new EtcdAccess(
                List.of(endpoint),
                false,
                new EtcdAccess.Tls(Optional.empty(), Optional.empty(), false),
                Optional.empty(),
                new EtcdAccess.Timeouts(LIMIT, LIMIT, LIMIT));
        this.client = new EtcdClient(() -> access, host, reporter);
        List<String> words = List.of(
                "/bin/sh",
                "-c",
                TETHERED,
                "sh",
                program.toString(),
                "--name=" + NAME,
                "--data-dir=" + dataDir,
                "--listen-peer-urls=" + PEER_URL,
                "--initial-advertise-peer-urls=" + PEER_URL,
                "--listen-client-urls=unix://" + CLIENT_SOCKET,
                "--advertise-client-urls=unix://" + CLIENT_SOCKET);
        this.process = new Program(words, EtcdVersion.ENVIRONMENT).start(scratch, log);
    }

    /** It opens its socket before it reads its data, and answers once it has. */
    MemberStatus awaitAnswer() {
        for (long start = System.nanoTime(); System.nanoTime() - start < LIMIT.toNanos(); Interrupted.sleep(POLL)) {
            if (!process.isAlive()) {
                throw Failure.of("etcd ended with exit code " + process.exitValue() + complaint());
            }
            Optional<MemberStatus> status = endpoint.isListening()
                    ? Attempt.of(() -> ask(EtcdConnection::status)).value()
                    : Optional.empty();
            if (status.filter(MemberStatus::hasLeader).isPresent()) {
                return status.get();
            }
        }
        throw Failure.of("etcd did not answer within " + Text.duration(LIMIT) + complaint());
    }

    <T> T ask(Function<EtcdConnection, T> question) {
        return client.use(question);
    }

    /** A crash ends in a stack trace, so the first line that sounds like one says most. */
    private String complaint() {
        try (Stream<String> lines = Files.lines(log, ISO_8859_1)) {
            return lines.filter(not(String::isBlank))
                    .reduce((earlier, line) -> FATAL.matcher(earlier).find() ? earlier : line)
                    .map(line -> ": " + line.substring(0, Math.min(line.length(), 300)))
                    .orElse("");
        } catch (IOException e) {
            return "";
        }
    }

    @Override
    public void close() {
        try (directory) {
            Program.kill(process);
        }
    }
}
