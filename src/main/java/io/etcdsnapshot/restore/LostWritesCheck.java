package io.etcdsnapshot.restore;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.database.DatabaseHead;
import io.etcdsnapshot.database.WriteAheadLog;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.read.Opener;
import io.etcdsnapshot.snapshot.Member;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Compares this member's old data with the file that another has made of its own. The members stopped at different times, and only
 * this one can tell whether it had got further.
 *
 * @param disk where a scratch file may lie
 */
record LostWritesCheck(DatabaseHead theirs, EtcdDataDir site, Path disk, Opener opener, Reporter reporter) {
    private static final String PROBLEM = "this member's old data may have writes that the file lacks";

    void requireNotAhead() {
        if (Files.notExists(site.member())) {
            throw Failure.usage(
                    "there is no etcd data in " + site.dataDir(),
                    "give this member's --data-dir, or leave --undo out if it has lost its data");
        } else if (isOfThatCluster(site)) {
            if (isAhead(site)) {
                throw Failure.of(
                        PROBLEM,
                        "make a snapshot of it with `etcd-snapshot save` or `download`, and restore that on every member");
            }
            return;
        }
        WorkDirectory.ofFinished(site.dataDir()).stream()
                .flatMap(work -> RestoreProgress.readIn(work).flatMap(note -> OldData.of(note, work)).stream())
                .filter(old -> isOfThatCluster(old.place()))
                .findFirst()
                .filter(old -> isAhead(old.place()))
                .ifPresent(old -> {
                    throw Failure.of(
                            PROBLEM,
                            "run `sudo " + RestoreProgress.undoCommand(old.work())
                                    + "` here instead, and the commands that it prints on every other member");
                });
    }

    private boolean isOfThatCluster(EtcdDataDir data) {
        Set<Long> ids = theirs.members().stream().map(Member::id).collect(toSet());
        return data.head(reporter).orElseThrow(() -> unreadable(data.database())).members().stream()
                .anyMatch(member -> ids.contains(member.id()));
    }

    /** Revisions cannot tell, since a leader that was cut off has requests in its log that the cluster never took. */
    private boolean isAhead(EtcdDataDir data) {
        WriteAheadLog log =
                reporter.attempt("the old log", () -> OldData.logOf(data)).orElseThrow(() -> unreadable(data.log()));
        // An election adds to the log too, and changes no key.
        return log.end().compareTo(theirs.applied()) > 0
                && !reporter.attempt("the old data", () -> endsAlike(data, log)).orElse(false);
    }

    private static Failure unreadable(Path part) {
        return Failure.of(
                part + " cannot be read, so nothing tells whether this member has writes that the file lacks",
                "leave --undo out to restore the file all the same");
    }

    private boolean endsAlike(EtcdDataDir data, WriteAheadLog log) {
        try (OpenSnapshot own =
                opener.ofStoppedMember(data.database(), log, Instant.EPOCH, List.of(), Optional.empty(), disk)) {
            return own.head().revision() == theirs.revision() && own.head().digest() == theirs.digest();
        }
    }
}
