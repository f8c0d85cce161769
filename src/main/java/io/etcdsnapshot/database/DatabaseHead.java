package io.etcdsnapshot.database;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.database.bolt.Meta;
import io.etcdsnapshot.database.bolt.Source;
import io.etcdsnapshot.database.bolt.Tree;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.Member;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a few pages tell of a database, whatever its size and whatever state its other pages are in.
 *
 * @param digest the {@link Revision#digest} of that revision, which is unknown once it has been compacted
 * @param compacted the revision up to which history is gone, or 0
 * @param version the cluster's, such as {@code 3.5.0}, or empty
 */
public record DatabaseHead(
        long revision,
        long digest,
        long compacted,
        String version,
        DatastoreKind datastore,
        List<Member> members,
        Set<Alarm> alarms,
        RaftPosition applied) {
    public long raftIndex() {
        return applied.index();
    }

    /** Each revision takes an entry of the raft log, and a restore begins that log afresh. */
    public boolean showsARestore() {
        return raftIndex() < revision - 1;
    }

    /** What the file in a data directory says, if enough of it can be read. */
    public static Optional<DatabaseHead> ofMember(Path dataDir, Reporter reporter) {
        Path database = dataDir.resolve("member/snap/db");
        try (var file = FileChannel.open(database)) {
            return Optional.of(of(file::read, file.size()));
        } catch (IOException e) {
            Interrupted.check();
            reporter.debug("Going on without " + database + ": " + e);
            return Optional.empty();
        }
    }

    /** Of a snapshot, or of a member's own file. */
    public static DatabaseHead of(Source source, long size) throws IOException {
        return new Buckets(new Tree(source, Meta.of(source, size)), new LastRows(0), false).head();
    }
}
