package io.etcdsnapshot.database;

import io.etcdsnapshot.database.bolt.Row;
import io.etcdsnapshot.database.bolt.Slice;
import io.etcdsnapshot.database.bolt.Transaction;
import io.etcdsnapshot.database.bolt.TreeWriter;
import io.etcdsnapshot.format.Damaged;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Map;
import java.util.Set;

/**
 * Carries a snapshot's file forward by later revisions. Their rows are added just as etcd stored them, and no etcd runs, so
 * no lease can run out on the way. The result has no checksum until it is sealed.
 */
public final class Replay {
    private final Transaction transaction;
    private final Leases leases;
    private final TreeWriter history;
    private final DatabaseHead start;
    private long revision;

    public Replay(FileChannel file) throws IOException {
        this.start = DatabaseHead.of(file::read, file.size());
        this.revision = start.revision();
        this.transaction = new Transaction(file);
        this.leases = new Leases(transaction.rowsOf("lease"));
        transaction.forEachRow("key", row -> leases.see(Change.read(row), 0));
        this.history = transaction.behind("key");
    }

    /** Of the file as it was. */
    public DatabaseHead start() {
        return start;
    }

    /** The ids of the leases that the file had. */
    public Set<Long> leases() {
        return leases.stored();
    }

    /** Whether the file's etcd asked each client for a login. */
    public boolean hasLogins() throws IOException {
        Slice enabled = transaction.rowsOf("auth").get("authEnabled");
        return enabled != null && enabled.startsWith(new byte[] {1});
    }

    public void add(Revision next) throws IOException {
        if (next.number() != revision + 1) {
            throw new Damaged("revision " + next.number() + " does not follow revision " + revision);
        }
        for (int sub = 0; sub < next.writes().size(); sub++) {
            Row row = next.row(sub);
            leases.see(Change.read(row), next.writes().get(sub).ttl());
            history.add(row.key(), row.value());
        }
        revision++;
    }

    /** Keeps the leases that live keys have. */
    public void finish() throws IOException {
        finish(leases.inUse());
    }

    /** Keeps these leases, with their TTLs. 0 stands for the one that the file has. */
    public void finish(Map<Long, Long> ttls) throws IOException {
        transaction.replace("key", history);
        transaction.replace("lease", leases.rowsOf(ttls));
        transaction.commit();
    }
}
