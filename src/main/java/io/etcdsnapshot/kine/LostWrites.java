package io.etcdsnapshot.kine;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.os.FileLocks;
import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** Looks for signs that the server has taken writes which a reader of its files does not get, though all that it reads is sound. */
final class LostWrites {
    /** Every connection holds a lock from this byte of its database on. */
    private static final Set<Long> DATABASE_LOCKS = Set.of(1L << 30, (1L << 30) + 1, (1L << 30) + 2);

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
        Set<Long> users = locks.holdersOf(files.database());
        if (!Trees.exists(files.log()) && (Trees.exists(files.sharedMemory()) || !users.isEmpty())) {
            return Optional.of("its log " + files.log().getFileName() + " has been removed, with the newest writes");
        }
        Set<Long> usersOfLog = locks.holdersOf(files.sharedMemory());
        boolean isSwapped = locks.all().stream()
                .anyMatch(lock -> DATABASE_LOCKS.contains(lock.start())
                        && usersOfLog.contains(lock.pid())
                        && !users.contains(lock.pid()));
        return isSwapped
                ? Optional.of("it has been replaced while its server runs, and that still writes to the old one")
                : Optional.empty();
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
