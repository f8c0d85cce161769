package io.etcdsnapshot.serve;

import io.etcdsnapshot.kube.object.Kind;

/** One kind, in one version. */
record Resource(Kind kind, String version) {
    String apiVersion() {
        return kind.group().isEmpty() ? version : kind.group() + "/" + version;
    }

    /** Without a webhook, a custom resource's versions differ only in name. */
    boolean servesAnyVersion() {
        return !kind.isBuiltIn() && !kind.converted();
    }
}
