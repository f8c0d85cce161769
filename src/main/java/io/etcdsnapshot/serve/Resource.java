package io.etcdsnapshot.serve;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.kube.table.Columns;

/** One kind, in one version of one group. Only Events are in two groups. */
record Resource(Kind kind, String group, String version) {
    String apiVersion() {
        return group.isEmpty() ? version : group + "/" + version;
    }

    boolean isNewerEvents() {
        return !group.equals(kind.group());
    }

    /** Whether an object can be shown in this version. Without a webhook, a custom resource's versions differ only in name. */
    boolean fits(StoredObject object) {
        return isNewerEvents()
                || (!kind.isBuiltIn() && !kind.converted())
                || object.apiVersion().equals(apiVersion());
    }

    /** Those of the version that its objects will be in. */
    Columns columns() {
        return Columns.of(kind, kind.converted() ? "" : version);
    }

    /** Changes an object that {@link #fits} into this version. */
    ObjectNode convert(ObjectNode object) {
        return (isNewerEvents() ? NewerEvents.of(object) : object).put("apiVersion", apiVersion());
    }
}
