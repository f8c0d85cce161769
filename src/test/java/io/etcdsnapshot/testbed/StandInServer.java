package io.etcdsnapshot.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Digests;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A machine with a k3s or RKE2 server on it. The server and systemctl are the scripts in {@code
 * src/test/resources/stand-in}; etcd, the certificates and the bootstrap data are real.
 */
public final class StandInServer implements AutoCloseable {
    private static final Path SCRIPTS = Path.of("src/test/resources/stand-in").toAbsolutePath();
    private static final Map<String, String> BOOTSTRAP_FILES = Map.of(
            "ETCDServerCA", "tls/etcd/server-ca.crt",
            "ETCDServerCAKey", "tls/etcd/server-ca.key",
            "PasswdFile", "cred/passwd",
            "EncryptionConfig", "cred/encryption-config.json");

    /** What goes wrong; the server's script says how. */
    public enum Fault {
        HANG_RESET,
        QUIT_RESET,
        FAIL_RESET,
        FAIL_START,
        FAIL_STARTS
    }

    public final Machine machine = new Machine();
    public final String unit;
    public final Path data;
    public final Path server;
    public final Path config;
    public final int peerPort = Programs.freePort();

    /** Only root can give files away, so for anybody else etcd's user is the tests' own. */
    public final String etcdUser =
            System.getProperty("user.name").equals("root") ? "nobody" : System.getProperty("user.name");

    private final String program;
    private final Path state = machine.root.resolve("stand-in");
    private final int port = Programs.freePort();
    private String password = "";

    /** Installed, and not yet started. The program is {@code k3s} or {@code rke2}. */
    public StandInServer(String program, String node) {
        this.program = program;
        unit = program.equals("k3s") ? "k3s.service" : "rke2-server.service";
        data = machine.root.resolve("var/lib/rancher/" + program);
        server = data.resolve("server");
        config = machine.write(
                "etc/rancher/" + program + "/config.yaml",
                "node-name: " + node + "\n" + (program.equals("k3s") ? "cluster-init: true\n" : ""));
        install("server", "usr/local/bin/" + program);
        install("systemctl", "usr/bin/systemctl");
        install("common.sh", "stand-in/common.sh");
        install("kine.sql", "stand-in/kine.sql");
        Programs.write(
                state.resolve("settings"),
                "PATH='%s' node=%s data='%s' client_port=%d peer_port=%d etcd_user=%s tests_pid=%d\n"
                        .formatted(
                                System.getenv("PATH"),
                                node,
                                data,
                                port,
                                peerPort,
                                etcdUser,
                                ProcessHandle.current().pid()));
        Programs.write(state.resolve("calls"), "");
        machine.write("var/tmp/.keep", "");
        machine.environment.put("PATH", machine.root.resolve("usr/bin") + ":" + System.getenv("PATH"));
        withFlags().withCredentials("secret", Pki.SHARED);
    }

    private void install(String script, String path) {
        Programs.run("install", "-D", SCRIPTS.resolve(script), machine.root.resolve(path))
                .succeeded();
    }

    /** Writes the unit as k3s's installer does: a quoted word to a line, and a backslash before the empty last one. */
    public StandInServer withFlags(String... flags) {
        machine.write("etc/systemd/system/" + unit, """
                [Service]
                Type=notify
                EnvironmentFile=-/etc/default/%2$s
                EnvironmentFile=-/etc/systemd/system/%2$s.env
                KillMode=process
                Restart=always
                ExecStartPre=-/sbin/modprobe overlay
                ExecStart=%1$s/usr/local/bin/%3$s \\
                    server \\
                %4$s
                """.formatted(
                        machine.root,
                        unit,
                        program,
                        Stream.of(flags).map(flag -> "\t'" + flag + "' \\\n").collect(joining())));
        return this;
    }

    /** Gives the service one variable, in the file where the installer puts the token and the join URL. */
    public StandInServer withVariable(String name, String value) {
        machine.write("etc/systemd/system/" + unit + ".env", name + "='" + value + "'\n");
        return this;
    }

    /** Adds lines to the config file. The stand-in reads only those of the form {@code key: value}. */
    public StandInServer configured(String yaml) {
        Programs.write(config, Programs.read(config) + yaml + "\n");
        return this;
    }

    /** As k3s is by default. */
    public StandInServer withoutClusterInit() {
        Programs.write(config, Programs.read(config).replaceAll("cluster-init: .*\n", ""));
        return this;
    }

    public Path sqlite() {
        return server.resolve("db/state.db");
    }

    private boolean isOnSqlite() {
        return Files.notExists(server.resolve("db/etcd/member/wal")) && Files.exists(sqlite());
    }

    /** The password in its token, and etcd's certificate authority. */
    public StandInServer withCredentials(String tokenPassword, Pki authority) {
        password = tokenPassword;
        Programs.write(server.resolve("token"), "K10" + "0".repeat(64) + "::server:" + password + "\n");
        Programs.write(server.resolve("cred/passwd"), password + ",server,server,server\n");
        new Pki.Identity(authority.ca(), authority.ca().resolveSibling("ca.key"))
                .copyTo(server.resolve("tls/etcd/server-ca"));
        return this;
    }

    public StandInServer in(ApiServer api) {
        Programs.write(server.resolve("cred/admin.kubeconfig"), Programs.read(api.kubeconfig()));
        return this;
    }

    /** Starts it as the first server of a cluster, which then stores its bootstrap data. */
    public StandInServer founded() {
        start();
        byte[] hash = Digests.sha256().digest(password.getBytes(UTF_8));
        put("/bootstrap/" + HexFormat.of().formatHex(hash, 0, 6), sealedBootstrap());
        return this;
    }

    private String sealedBootstrap() {
        var files = new HashMap<String, String>();
        BOOTSTRAP_FILES.forEach((name, path) -> {
            if (Files.exists(server.resolve(path))) {
                files.put(name, Programs.read(server.resolve(path)));
            }
        });
        return Stored.bootstrap(password, files);
    }

    /** What another stand-in needs as its {@code server} to join this one. */
    public String url() {
        return "https://127.0.0.1:" + port;
    }

    public StandInServer start() {
        assertThat(systemctl("start").exit())
                .as(() -> Programs.read(state.resolve("journal")))
                .isZero();
        return this;
    }

    public void stop() {
        systemctl("stop").succeeded();
    }

    public boolean isActive() {
        return Files.exists(state.resolve("active"));
    }

    private Result systemctl(String verb) {
        Result result = Programs.run(machine.root.resolve("usr/bin/systemctl"), verb, unit);
        Programs.write(state.resolve("calls"), "");
        return result;
    }

    /** Every command line that the stand-ins were given since the test itself last started or stopped the service. */
    public List<String> calls() {
        return Programs.read(state.resolve("calls")).lines().toList();
    }

    /** Of the {@link #calls}, those that change something, as {@code stop}, {@code reset} and {@code start}. */
    public List<String> steps() {
        return calls().stream()
                .map(call -> call.contains(" --cluster-reset")
                        ? "reset"
                        : call.replaceFirst("^systemctl .*\\b(stop|start) .*", "$1"))
                .filter(List.of("stop", "reset", "start")::contains)
                .toList();
    }

    public String umaskOfReset() {
        return Programs.read(state.resolve("reset-umask")).strip();
    }

    public void bringOn(Fault fault) {
        Programs.write(fileOf(fault), "");
    }

    public void cure(Fault fault) {
        Programs.run("rm", fileOf(fault)).succeeded();
    }

    private Path fileOf(Fault fault) {
        return state.resolve(fault.name().toLowerCase(Locale.ROOT).replace('_', '-'));
    }

    /** The reset that {@link Fault#HANG_RESET} has caught. */
    public Optional<ProcessHandle> hungReset() {
        return processIn("hung.pid");
    }

    public Optional<ProcessHandle> etcd() {
        return processIn("etcd.pid");
    }

    private Optional<ProcessHandle> processIn(String file) {
        return Optional.of(state.resolve(file))
                .filter(Files::exists)
                .map(path -> Programs.read(path).strip())
                .filter(pid -> !pid.isEmpty())
                .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)));
    }

    public StandInServer put(String key, String value) {
        if (isOnSqlite()) {
            try (var client = new Kine(sqlite())) {
                client.put(key, value);
            }
        } else {
            ctl("put", key, value).succeeded();
        }
        return this;
    }

    public StandInServer put(String key, byte[] value) {
        Path file = Programs.write(state.resolve("value"), value);
        Programs.run("sh", "-c", "exec \"$@\" <\"$0\"", file, etcdctl(), "put", key)
                .succeeded();
        return this;
    }

    /** The names of Kubernetes' keys, without {@code /registry/}. */
    public List<String> keys() {
        Stream<String> all = isOnSqlite()
                ? Kine.stateOf(sqlite()).keySet().stream().filter(key -> !key.equals("/registry/health"))
                : ctl("get", "--prefix", "--keys-only", "/registry/")
                        .succeeded()
                        .out()
                        .lines();
        return all.filter(key -> key.startsWith("/registry/"))
                .map(key -> key.substring("/registry/".length()))
                .toList();
    }

    /** With etcd's {@code cluster_id} and {@code revision}. */
    public JsonNode header() {
        return ctl("endpoint", "status", "-w", "json").succeeded().json().at("/0/Status/header");
    }

    public Result ctl(Object... arguments) {
        return Programs.run(etcdctl(), List.of(arguments));
    }

    private List<String> etcdctl() {
        Path tls = server.resolve("tls/etcd");
        return List.of(
                "etcdctl",
                "--endpoints=" + url(),
                "--cacert=" + tls.resolve("server-ca.crt"),
                "--cert=" + tls.resolve("client.crt"),
                "--key=" + tls.resolve("client.key"));
    }

    public String memberName() {
        return Programs.read(server.resolve("db/etcd/name"));
    }

    /** The token and all in {@code tls} and {@code cred}, with each file's owner, mode and digest. */
    public String credentials() {
        return Programs.run(
                        "sh",
                        "-ec",
                        "cd \"$0\"; find token tls cred -printf '%p %u %m\\n' -type f -exec sha256sum {} + | sort",
                        server)
                .succeeded()
                .out();
    }

    /** Saves with our program, and returns the file. */
    public Path save() {
        return server.resolve("db/snapshots")
                .resolve(machine.run("save").succeeded().saved());
    }

    /** Our program as a process, which has to be told where this machine's files are. */
    public Tool tool() {
        return Tool.BARE
                .with("--config", config, "--data-dir", data)
                .withVariable("PATH", machine.environment.getOrDefault("PATH", ""));
    }

    /** Leaves the snapshots. The logs go, since each etcd sets 128 MB aside for them. */
    @Override
    public void close() {
        hungReset().ifPresent(ProcessHandle::destroyForcibly);
        etcd().ifPresent(ProcessHandle::destroyForcibly);
        Programs.await("etcd to end", () -> etcd().isEmpty());
        Programs.run("find", data, "-path", "*/member/wal/*", "-delete").succeeded();
    }
}
