package io.etcdsnapshot.restore;

import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Amendment;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.database.EtcdVersion;
import io.etcdsnapshot.distribution.DatastoreChoice;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** What a restore is about to do. */
public sealed interface Plan {
    /**
     * The snapshot, as it has been checked against this node.
     *
     * @param remarks what does not stop a restore, but should be read before agreeing to it
     */
    record Assessment(
            Verification.Intact source,
            List<Suspicion> suspicions,
            Contents contents,
            MemberState present,
            Optional<EtcdVersion> etcdHere,
            long bump,
            List<Check> checks,
            List<String> remarks) {
        public long revision() {
            return Bump.revisionAfter(contents.revision(), bump);
        }

        Assessment with(List<String> more) {
            return new Assessment(
                    source,
                    suspicions,
                    contents,
                    present,
                    etcdHere,
                    bump,
                    checks,
                    Stream.concat(remarks.stream(), more.stream()).toList());
        }

        Amendment amendment() {
            Amendment amendment = new Amendment().withoutAlarms();
            return bump == 0 ? amendment : amendment.bumpedTo(revision());
        }
    }

    record NewMember(Assessment assessment, InitialCluster membership, RestoreProgress note) implements Plan {}

    /**
     * Between which datastores a server's restore goes.
     *
     * @param from the server's own, or the snapshot's if it has none
     */
    record Move(DatastoreKind from, DatastoreChoice to) {
        public boolean changes() {
            return from != to.kind();
        }
    }

    /**
     * A new file for a k3s server.
     *
     * @param inTheWay the server's files that it would not start with
     */
    record NewSqlite(Assessment assessment, Move move, List<Path> inTheWay, boolean replacesToken, RestoreProgress note)
            implements Plan {}

    /**
     * A server's own reset.
     *
     * @param flags named without their values, which may be secrets
     * @param stopCommand for the other servers
     */
    record ClusterReset(
            Assessment assessment,
            Move move,
            String program,
            List<String> flags,
            String stopCommand,
            RestoreProgress note)
            implements Plan {}

    /** This etcd's data directory is not one that we know how to write. */
    record Handover(Assessment assessment, EtcdVersion version, Path file) implements Plan {}

    record Rejoin(Setting joinUrl, RestoreProgress note) implements Plan {}

    /**
     * The rest of a restore that was cut short.
     *
     * @param served whether its node has come up on the new data, so that no data changes any more
     * @param live the revision of the data that etcd would start on now
     */
    record Resume(RestoreProgress note, Path work, boolean served, OptionalLong live) implements Plan {}

    /** The old files are moved back. If etcd has served what is there now, that loses changes and lowers the revision. */
    record Undo(RestoreProgress note, Path work, boolean served) implements Plan {}
}
