package io.etcdsnapshot.distribution;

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

    /** A value from the config that the server wrote for etcd, which has the {@code etcd-arg} overrides in it. */
    public Optional<Setting> etcdSetting(String key) {
        return Yaml.read(etcd().resolve("config"))
                .map(config -> config.get(key))
                .map(value -> new Setting(value.text(), value.where()))
                .filter(setting -> !setting.value().isEmpty());
    }
}
