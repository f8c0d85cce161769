package io.etcdsnapshot.testbed;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A data directory shaped as a k3s or RKE2 server leaves it, with its config file. */
public final class TestNode {
    public static final String TOKEN = "K10" + "a".repeat(64) + "::server:secret";
    public static final String TOKEN_HASH = "2bb80d537b1d";

    public static final String MARKER = ".etcd-snapshot-store";

    public final String name;
    public final Path data;
    public final Path server;
    public final Path etcd;
    public final Path snapshots;
    public final Path config;

    /** Only the paths: nothing is in the data directory yet. */
    public TestNode(String name, String distro) {
        Path root = Programs.newDirectory();
        this.name = name;
        this.data = root.resolve(distro);
        this.server = data.resolve("server");
        this.etcd = server.resolve("db/etcd");
        this.snapshots = server.resolve("db/snapshots");
        this.config = Programs.write(root.resolve("config.yaml"), "data-dir: " + data + "\n");
    }

    public static TestNode of(EtcdServer etcd) {
        return of("n1", etcd);
    }

    public static TestNode of(String name, EtcdServer etcd) {
        return new TestNode(name, "k3s").servedBy(etcd);
    }

    public TestNode servedBy(EtcdServer member) {
        Programs.write(etcd.resolve("name"), member.member());
        Programs.write(etcd.resolve("member/wal/0.wal"), "");
        return withCertificates().listeningOn(member.url());
    }

    public TestNode withCertificates() {
        Programs.write(server.resolve("tls/etcd/server-ca.crt"), Programs.read(Pki.SHARED.ca()));
        Pki.SHARED.identity("/CN=etcd-client").copyTo(server.resolve("tls/etcd/client"));
        Programs.write(server.resolve("token"), TOKEN + "\n");
        return knownAs(name);
    }

    public TestNode knownAs(String nodeName) {
        Pki.SHARED.identity("/O=system:nodes/CN=system:node:" + nodeName).copyTo(data.resolve("agent/client-kubelet"));
        return this;
    }

    public TestNode listeningOn(String urls) {
        Programs.write(etcd.resolve("config"), "data-dir: " + etcd + "\nlisten-client-urls: " + urls + "\n");
        return this;
    }

    public TestNode in(ApiServer api) {
        Programs.write(kubeconfig(), Programs.read(api.kubeconfig()));
        return this;
    }

    public Path kubeconfig() {
        return server.resolve("cred/admin.kubeconfig");
    }

    /** Adds lines to the config file. */
    public TestNode configured(String yaml) {
        Programs.write(config, Programs.read(config) + yaml + "\n");
        return this;
    }

    public Tool tool() {
        return Tool.BARE.with("--config", config);
    }

    public TestNode holding(List<String> names) {
        names.forEach(file -> Programs.write(snapshots.resolve(file), Samples.contentFor(file)));
        return this;
    }

    /** All that is in the snapshot directory, hidden or not. */
    public List<String> files() {
        return namesIn(snapshots);
    }

    /** Whether the file tells of its store, and not of any one copy. */
    public static boolean isANote(String path) {
        return path.endsWith(MARKER) || path.matches(".*\\.(check-\\d+-.*\\.json|cluster-\\p{XDigit}+-\\d+)");
    }

    /** But for a store's marker, and the node's notes on stores. */
    public static List<String> namesIn(Path directory) {
        return Stream.of(requireNonNullElse(directory.toFile().list(), new String[0]))
                .filter(name -> !isANote(name) && !name.equals(".stores"))
                .sorted()
                .toList();
    }

    public static List<String> namesButSummariesIn(Path directory) {
        return namesIn(directory).stream()
                .filter(name -> !name.endsWith(".summary"))
                .toList();
    }

    public Path sidecar(String snapshot) {
        return server.resolve("db/.metadata").resolve(snapshot);
    }

    /** Every path below a directory, with all that a write, a creation or a change of mode would alter. */
    public static String fingerprint(Path directory) {
        return Programs.run("sh", "-c", "find " + directory + " -printf '%p %y %m %s %T@ %C@\\n' 2>/dev/null | sort")
                .out();
    }
}
