package io.etcdsnapshot.cli;

import io.etcdsnapshot.etcd.EtcdClient;
import io.etcdsnapshot.os.Descriptor;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.tls.Pem;
import io.etcdsnapshot.tls.Trust;
import java.util.List;

/**
 * A short command is mostly the start of its libraries. This gets them going on another core, while the command line and
 * the config are being read.
 */
final class WarmUp {
    /** It costs only some processor time if the word is not the command after all. */
    static void before(List<String> arguments) {
        if (arguments.contains("save")) {
            start(Trust::warmUp);
            start(WarmUp::forSave);
        } else {
            start(Pem::warmUp); // The node's name is in a certificate.
        }
    }

    /** In the order in which a save needs them. */
    private static void forSave() {
        Descriptor.warmUp();
        EtcdClient.warmUp();
        var _ = Json.parse(new byte[] {'0'});
    }

    private static void start(Runnable work) {
        Thread.ofPlatform().daemon().start(work);
    }

    private WarmUp() {}
}
