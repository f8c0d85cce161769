package io.etcdsnapshot.recover;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.recover.rule.Subject;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** An API server admits objects by its caches. So it may refuse a Pod for want of a class that it has only just stored. */
final class AdmissionLag {
    private static final Duration LONGEST = Duration.ofSeconds(10);
    private static final Duration POLL = Duration.ofMillis(100);

    private final Map<Subject, Long> writtenAt = new ConcurrentHashMap<>();

    private volatile Optional<Long> clearedAt = Optional.empty();

    static boolean isOfAWebhook(String refusal) {
        return refusal.contains("webhook") || refusal.contains("AdmissionPolicy");
    }

    static boolean isOfAQuota(String refusal) {
        return refusal.contains("exceeded quota") || refusal.contains("failed quota");
    }

    /** For when quotas or webhooks have been taken back, which the server may go on applying. */
    void noteClearing() {
        clearedAt = Optional.of(System.nanoTime());
    }

    /** Repeats an action's write for as long as the refusal may be of that kind. */
    <T> T outlast(Action action, Supplier<T> write) {
        while (true) {
            try {
                T written = write.get();
                writtenAt.put(action.subject(), System.nanoTime());
                return written;
            } catch (Failure refusal) {
                if (action.missedBy(refusal).noneMatch(this::isNew) && !mayBeLifted(refusal.problem())) {
                    throw refusal;
                }
                Interrupted.sleep(POLL);
            }
        }
    }

    private boolean mayBeLifted(String refusal) {
        return (isOfAWebhook(refusal) || isOfAQuota(refusal))
                && clearedAt.filter(AdmissionLag::isRecent).isPresent();
    }

    private boolean isNew(Subject subject) {
        Long time = writtenAt.get(subject);
        return time != null && isRecent(time);
    }

    private static boolean isRecent(long time) {
        return System.nanoTime() - time < LONGEST.toNanos();
    }
}
