package io.etcdsnapshot.kine;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.os.FileLocks;
import io.etcdsnapshot.os.OpenFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** Looks for signs that the server has taken writes which a reader of its files does not get, though all that it reads is sound. */
final class LostWrites {
    /** A connection holds a lock on this byte of its database, which stays with that file whatever takes its name. */
    private static final long DATABASE_LOCK = (1L << 30) + 2;

    /** And on this byte of the log's index, for as long as it is open. */
    private static final long INDEX_LOCK = 128;

    private static final int LOOKS = 4;
    private static final Duration PAUSE = Duration.ofMillis(100);

    @FunctionalInterface
    private interface Look<T> {
        Optional<T> at(SqliteFiles files) throws IOException;
    }

    /** As a clause. It reads the whole log. */
    static Optional<String> in(SqliteFiles files) {
        return byPartedFiles(files)
                .or(() -> lasting(files, LostWrites::brokenLog)
                        .map(_ -> "its log " + files.log().getFileName()
                                + " is corrupt, and the writes behind the fault are lost"));
    }

    /** As a clause. It takes only a glance. */
    static Optional<String> byPartedFiles(SqliteFiles files) {
        return lasting(files, LostWrites::parted);
    }

    private static Optional<SqliteLog> brokenLog(SqliteFiles files) throws IOException {
        return Optional.of(SqliteLog.read(files.log()))
                .filter(log -> log.brokenAt().isPresent());
    }

    private static Optional<String> parted(SqliteFiles files) throws IOException {
        FileLocks locks = FileLocks.now();
        Set<Long> onDatabase = locks.holdersOf(files.database());
        Set<Long> onIndex = locks.holdersOf(files.sharedMemory());
        Set<Long> servers = locks.holdersOfByte(INDEX_LOCK);
        // The locks tell even of a process whose descriptors we may not look at.
        boolean writesToOtherLog = servers.stream()
                .filter(onDatabase::contains)
                .anyMatch(pid -> !onIndex.contains(pid) || OpenFiles.writesToDeleted(pid, files.log()));
        boolean writesToOtherDatabase = servers.stream()
                .filter(not(onDatabase::contains))
                .anyMatch(pid -> (onIndex.contains(pid)
                                && locks.holdersOfByte(DATABASE_LOCK).contains(pid))
                        || OpenFiles.writesToDeleted(pid, files.database()));
        if (writesToOtherDatabase) {
            return Optional.of("it has been replaced while its server runs, and that still writes to the old one");
        } else if (writesToOtherLog || (Files.exists(files.sharedMemory()) && Files.notExists(files.log()))) {
            return Optional.of("its log " + files.log().getFileName() + " has been removed, with the newest writes");
        }
        return Optional.empty();
    }

    /** For a moment, a server that starts, stops or writes shows the same signs. */
    private static <T> Optional<T> lasting(SqliteFiles files, Look<T> look) {
        try {
            Optional<T> first = look.at(files.real());
            for (int again = 1; again < LOOKS && first.isPresent(); again++) {
                Interrupted.sleep(PAUSE);
                if (!look.at(files.real()).equals(first)) {
                    return Optional.empty();
                }
            }
            return first;
        } catch (IOException e) {
            throw Failure.cannot("read", files, e);
        }
    }

    private LostWrites() {}
}
