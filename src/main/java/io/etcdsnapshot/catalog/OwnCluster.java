package io.etcdsnapshot.catalog;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.retention.Ownership;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.local.LocalStore;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Finds out which cluster this node belongs to, with or without the API server. */
public final class OwnCluster {
    private final NodeIdentity self;
    private final LocalStore local;
    private final Reporter reporter;
    private @Nullable String known;

    public OwnCluster(NodeIdentity self, LocalStore local, Reporter reporter) {
        this.self = self;
        this.local = local;
        this.reporter = reporter;
    }

    /** The snapshot that this node has just taken is the best witness there is. */
    public synchronized void learn(String id) {
        known = id.isEmpty() ? known : id;
    }

    /** The API server's answer, else the id in this node's newest snapshot on disk, else nothing. */
    public synchronized String id() {
        if (known == null) {
            String asked = self.cluster().get().id();
            known = asked.isEmpty()
                    ? reporter.attempt("the summaries on disk", this::lastSaved).orElse("")
                    : asked;
        }
        return known;
    }

    /** As {@link #id()}, and failing that by what this node has sent to a shared store. */
    public String id(Collection<Origin> seen) {
        return id().isEmpty() ? Ownership.inferredId(us(), seen) : id();
    }

    /** Given this node's id, which may be empty. A plain etcd that has nothing on disk yet is taken to hold no cluster. */
    public boolean owns(String id, Origin origin) {
        return Ownership.isOurs(id.isEmpty() && self.distro() == Distro.ETCD ? Origin.NO_CLUSTER : id, origin);
    }

    /** This node, with whatever id is known. */
    public Origin origin() {
        return us().withCluster(id());
    }

    /** This node, with no id. */
    public Origin us() {
        return new Origin(self.distro().id(), self.name(), "", self.tokenHash().get());
    }

    private String lastSaved() {
        Origin us = us();
        return local.list().reversed().stream()
                .filter(copy -> copy.name().seriesOn(us.node()).isPresent())
                .flatMap(copy -> local.summary(copy).stream())
                .map(Summary::origin)
                .filter(origin -> !origin.clusterId().isEmpty() && Ownership.mayShareToken(us, origin))
                .map(Origin::clusterId)
                .findFirst()
                .orElse("");
    }
}
