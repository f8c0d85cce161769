package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.kine.SqliteFiles;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.text.Setting;
import io.etcdsnapshot.text.Yaml;
import java.nio.file.Path;
import java.util.Optional;

/** The layout of a k3s or RKE2 data directory. Everything here only reads. */
public record DataDir(Path path) {
    public Path server() {
        return path.resolve("server");
    }

    /** etcd's own directory, under which we never write, create or lock anything. */
    public Path etcd() {
        return server().resolve("db/etcd");
    }

    /** Where k3s keeps its data unless it is told otherwise. */
    public SqliteFiles sqlite() {
        return new SqliteFiles(server().resolve("db/state.db"));
    }

    public Path snapshots() {
        return server().resolve("db/snapshots");
    }

    public Path tokenFile() {
        return server().resolve("token");
    }

    public Path kubeconfig() {
        return server().resolve("cred/admin.kubeconfig");
    }

    public Path kubeletCertificate() {
        return path.resolve("agent/client-kubelet.crt");
    }

    public Path etcdTls(String file) {
        return server().resolve("tls/etcd").resolve(file);
    }

    public Optional<String> memberName() {
        return SmallFiles.text(etcd().resolve("name"));
    }

    /** Where etcd keeps its database. {@code etcd-arg} can move that out of {@link #etcd}. */
    Path member() {
        return etcdPath("data-dir").orElse(etcd()).resolve("member");
    }

    /** Empty unless {@code etcd-arg} gives the write-ahead log a directory of its own. */
    Optional<Path> separateWal() {
        return etcdPath("wal-dir");
    }

    private Optional<Path> etcdPath(String key) {
        return etcdSettingIfReadable(key).map(setting -> server().resolve(setting.value()));
    }

    /** The server rewrites the file at each start. A torn one must not cost a snapshot. */
    Optional<Setting> etcdSettingIfReadable(String key) {
        return Attempt.of(() -> etcdSetting(key)).value().flatMap(found -> found);
    }

    /** A value from the config that the server wrote for etcd, which has the {@code etcd-arg} overrides in it. */
    public Optional<Setting> etcdSetting(String key) {
        return Yaml.read(etcd().resolve("config"))
                .map(config -> config.get(key))
                .map(value -> new Setting(value.text(), value.where()))
                .filter(setting ->
                        !setting.value().isEmpty() && !setting.value().contains("\0"));
    }
}
