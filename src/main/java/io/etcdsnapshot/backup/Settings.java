package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.etcd.EtcdAccess;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.store.local.Headroom;
import io.etcdsnapshot.store.s3.S3Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Everything that a command is configured with.
 *
 * @param etcd resolved when needed, because a starting server may not have written etcd's config yet
 * @param discoversEtcd false if the operator named the endpoints
 * @param records whether the cluster's records are kept up
 */
public record Settings(
        Host host,
        Node node,
        Supplier<EtcdAccess> etcd,
        boolean discoversEtcd,
        Optional<S3> s3,
        Optional<Path> kubeconfig,
        boolean records,
        Optional<Secret> token,
        Duration patience,
        Headroom headroom) {
    /**
     * How to reach the bucket.
     *
     * @param secret the Secret that supplies the settings instead
     */
    public record S3(S3Settings settings, Optional<String> secret) {}
}
