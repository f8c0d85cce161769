package io.etcdsnapshot.etcd;

import static java.util.Comparator.comparingLong;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.database.Datastore;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One round of the endpoints. The members that have a leader come first, then those that find one, then the rest. */
final class Round implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);

    private final GrpcChannels channels;
    private final EtcdAccess access;
    private final Reporter reporter;
    private final List<EtcdConnection> opened = new ArrayList<>();
    private final List<EtcdConnection> leaderless = new ArrayList<>();
    private final Set<Long> served = new HashSet<>();
    private final List<Failure> failures = new ArrayList<>();
    private Optional<Failure> unreported = Optional.empty();

    Round(GrpcChannels channels, EtcdAccess access, Reporter reporter) {
        this.channels = channels;
        this.access = access;
        this.reporter = reporter;
    }

    /**
     * Ends when {@code offer} is content, or has had every member.
     *
     * @param needsLeader false for work that any member can do
     * @throws Failure if no member served at all
     */
    void run(Datastore.Offer<EtcdConnection> offer, boolean needsLeader) {
        long start = System.nanoTime();
        for (Endpoint endpoint : access.endpoints()) {
            Optional<EtcdConnection> etcd = open(endpoint);
            if (etcd.isEmpty()) {
                continue;
            } else if (needsLeader && !etcd.get().isCurrent()) {
                leaderless.add(etcd.get());
                unreported = Optional.of(Failure.of("etcd at " + endpoint + " has no leader"));
            } else if (satisfies(offer, etcd.get(), true)) {
                return;
            }
            if (access.discovered()) {
                break; // The other endpoints are other ways to this same member.
            }
        }
        if (!leaderless.isEmpty() && (afterElection(offer, start) || withoutLeader(offer))) {
            return;
        } else if (served.isEmpty()) {
            // Of the ways to our own member, the first is the one that ought to have worked.
            throw access.discovered() && opened.isEmpty() ? failures.getFirst() : failures.getLast();
        }
    }

    private boolean afterElection(Datastore.Offer<EtcdConnection> offer, long start) {
        // A member may take one command's time to notice that its leader has gone, and as long again as a dial to elect
        // one.
        Duration limit = access.timeouts().command().plus(access.timeouts().dial());
        reporter.info("Waiting up to " + Text.duration(limit) + " for etcd to elect a leader.");
        unreported = Optional.empty();
        do {
            Interrupted.sleep(POLL);
            for (EtcdConnection etcd : List.copyOf(leaderless)) {
                if (etcd.isCurrent()) {
                    leaderless.remove(etcd);
                    if (satisfies(offer, etcd, true)) {
                        return true;
                    }
                }
            }
        } while (!leaderless.isEmpty() && System.nanoTime() - start < limit.toNanos());
        return false;
    }

    /** The one that has got furthest comes first. */
    private boolean withoutLeader(Datastore.Offer<EtcdConnection> offer) {
        leaderless.sort(comparingLong(etcd -> -etcd.status().revision()));
        return leaderless.stream().anyMatch(etcd -> satisfies(offer, etcd, false));
    }

    private Optional<EtcdConnection> open(Endpoint endpoint) {
        if (!access.discovered()) {
            unreported.ifPresent(cause -> reporter.warn("Trying " + endpoint + ", because " + cause.sentence()));
        }
        unreported = Optional.empty();
        try {
            EtcdConnection etcd = EtcdConnection.open(channels, endpoint, access);
            opened.add(etcd);
            reporter.debug("Connected to etcd " + etcd.status().version() + " at " + endpoint);
            return Optional.of(etcd);
        } catch (Failure e) {
            reporter.debug("Cannot use " + endpoint + ": " + e.sentence());
            failed(e);
            return Optional.empty();
        }
    }

    /** If a member fails the work, that starts afresh on the next, so the bytes of two members are never joined. */
    private boolean satisfies(Datastore.Offer<EtcdConnection> offer, EtcdConnection etcd, boolean current) {
        if (served.contains(etcd.status().id()) && etcd.status().id() != 0) {
            return false;
        }
        try {
            unreported = offer.take(etcd, current);
            served.add(etcd.status().id());
            return unreported.isEmpty();
        } catch (MemberFailed e) {
            failed(e.failure());
            return false;
        }
    }

    private void failed(Failure failure) {
        failures.add(failure);
        unreported = Optional.of(failure);
    }

    @Override
    public void close() {
        opened.forEach(EtcdConnection::close);
    }
}
