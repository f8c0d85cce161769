package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.database.EtcdVersion;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Program;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Path;
import java.util.Optional;

/** An etcd that the operator stops and starts. */
record PlainTarget(Optional<EtcdDataDir> site, KeyPlacement keys, Host host, Reporter reporter)
        implements MemberTarget {
    @Override
    public Supervisor supervisor() {
        return new Supervisor.Operator();
    }

    @Override
    public Optional<Setting> etcdVersion(Optional<Setting> running, Optional<Path> program) {
        return running.or(() -> program.or(() -> Program.find("etcd", host))
                .flatMap(file -> reporter.attempt("etcd's version", () -> EtcdVersion.of(file))
                        .flatMap(known -> known)
                        .map(version -> new Setting(version.toString(), file.toString()))));
    }

    @Override
    public PlainTarget with(KeyBundle stored) {
        return new PlainTarget(site, KeyPlacement.ofAnother(stored), host, reporter);
    }

    @Override
    public SecretKeys secretKeys() {
        return new SecretKeys.Unknown();
    }
}
