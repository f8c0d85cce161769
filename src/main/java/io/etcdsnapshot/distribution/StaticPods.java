package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The kubelet, which runs a pod for as long as its manifest is in place. */
public record StaticPods(Manifests manifests) implements Supervisor {
    /** An etcd that keeps crashing is not running just now, but the kubelet may be about to start it. */
    private static final Duration NOTICE = Duration.ofSeconds(2);

    @Override
    public void stop(EtcdDataDir site, Host host) throws IOException {
        for (Path manifest : manifests.all()) {
            if (Trees.exists(manifest)) {
                Trees.move(manifest, manifests.aside(manifest));
            }
        }
        if (!site.isInUse()) {
            Interrupted.sleep(NOTICE);
        }
    }

    @Override
    public void start(Host host, Duration limit) throws IOException {
        for (Path manifest : manifests.all().reversed()) {
            if (Trees.exists(manifests.aside(manifest)) && !Trees.exists(manifest)) {
                Trees.move(manifests.aside(manifest), manifest);
            }
        }
        if (Trees.entries(manifests.aside()).isEmpty()) {
            Files.deleteIfExists(manifests.aside());
        }
    }
}
