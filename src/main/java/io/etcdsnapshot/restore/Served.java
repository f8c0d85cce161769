package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.database.WriteAheadLog;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.kine.KineRevisions;
import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Whether etcd has served a restore's data. Once it has, clients know the raised revision, and the restore is over. */
enum Served {
    NO,
    YES,
    /** The data cannot be read, or is no longer the restore's. */
    UNKNOWN;

    static Served of(RestoreProgress note, Path work) {
        try {
            if (note.state().served()) {
                return YES;
            }
            return switch (note.kind()) {
                case MEMBER -> ofMember(note, work);
                case RESET -> afterReset(note);
                case SQLITE -> ofSqlite(note, work);
                case REJOIN -> note.done() > 0 && Files.exists(note.site().database()) ? YES : NO;
            };
        } catch (IOException e) {
            return UNKNOWN;
        }
    }

    /** The highest revision that the new data can reach with no client. A reset's last writes may be only in its log. */
    static long withoutClients(RestoreProgress note) throws IOException {
        EtcdDataDir site = note.site();
        return site.revision() + (note.kind() == RestoreProgress.Kind.RESET ? pendingRequests(site) : 0);
    }

    /** Too low a count only keeps a start that fails from being rolled back. */
    private static long pendingRequests(EtcdDataDir site) {
        try {
            return WriteAheadLog.beyond(site.database(), site.log()).requests().values().stream()
                    .filter(request -> request.length > 0)
                    .count();
        } catch (IOException e) {
            return 0;
        }
    }

    /** Whether etcd has data that is neither the old nor the restored, as when it has founded itself on the empty directory. */
    static boolean isStray(RestoreProgress note, Path work) {
        return Stream.of(
                        WorkDirectory.newMember(work),
                        work.resolve("member"),
                        note.site().member())
                .allMatch(Files::exists);
    }

    /** The log that we write has no entry, and gets none until there is a leader. */
    private static Served ofMember(RestoreProgress note, Path work) throws IOException {
        if (note.done() < note.steps() - 1 || Trees.exists(WorkDirectory.newMember(work))) {
            return NO;
        }
        long revision = note.site().revision();
        if (revision < note.revision()) {
            return UNKNOWN;
        }
        return revision > note.revision()
                        || WriteAheadLog.hasEntries(note.site().log())
                ? YES
                : NO;
    }

    /** The file is in place after the last step but one. */
    private static Served ofSqlite(RestoreProgress note, Path work) throws IOException {
        if (note.done() < note.steps() - 2 || Trees.exists(WorkDirectory.newSqlite(work))) {
            return NO;
        }
        return Attempt.of(() -> KineRevisions.of(note.sqlite()))
                .value()
                .filter(found -> found.restoredAt() == note.revision())
                .map(found -> found.lastOfAClient() > note.revision() ? YES : NO)
                .orElse(UNKNOWN);
    }

    /** The reset itself writes a little. It leaves a flag, which the next ordinary start takes away. */
    private static Served afterReset(RestoreProgress note) throws IOException {
        EtcdDataDir site = note.site();
        if (Reset.inodeOf(site.dataDir()) == note.oldInode()) {
            return NO;
        }
        long revision = site.revision();
        long settled = note.state().settled();
        if (Trees.exists(Reset.flagOf(site))) {
            return settled == 0 || (revision >= note.revision() && revision <= settled) ? NO : UNKNOWN;
        }
        return revision > Math.max(note.revision(), settled) ? YES : revision < note.revision() ? UNKNOWN : NO;
    }
}
