package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.database.ChangeSource;
import io.etcdsnapshot.database.ClusterStanding;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.database.Watch;
import io.etcdsnapshot.journal.format.ChainNote;
import io.etcdsnapshot.journal.format.ClockStep;
import io.etcdsnapshot.journal.format.Item;
import io.etcdsnapshot.journal.format.Position;
import io.etcdsnapshot.text.Text;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;

/** Continues a chain from one member, for as long as that member serves and its history is the chain's. It is for one use. */
final class Follower {
    private static final String COMPACTED =
            "the datastore compacted its history before the journal had fetched all of it";
    private static final String REPLACED = "the cluster was restored or replaced";

    static final String CLOCK_SET_BACK = "this node's clock was set back";

    private static final int PROBES_BETWEEN_SIZES = 60;
    private static final int BYTES_BETWEEN_ROOM_CHECKS = 1 << 20;

    private final ChangeSource etcd;
    private final CurrentChain chain;
    private final Bases bases;
    private final Runnable onCaughtUp;

    /** Each becomes a mark once its revision has arrived. */
    private final Queue<Watch.Reached> awaited = new ArrayDeque<>();

    /** Whether the chain's last revision has yet to be seen again. */
    private boolean unconfirmed;

    /** By which that is known again. */
    private long digest;

    private long databaseSize;
    private long probes;
    private long bytesSinceRoom;

    /** A burst of writes can double the database long before its size is next due. */
    private long bytesSinceSize;

    Follower(ChangeSource etcd, CurrentChain chain, Bases bases, Runnable onCaughtUp) {
        this.etcd = etcd;
        this.chain = chain;
        this.bases = bases;
        this.onCaughtUp = onCaughtUp;
    }

    /**
     * Returns only if the chain can never be continued, with the reason as a clause.
     *
     * @throws Failure if it may be later
     */
    String follow(ChainNote note, long lastDigest) {
        Position start = chain.position();
        digest = lastDigest;
        ClusterStanding now = etcd.standing();
        databaseSize = now.databaseSize();
        // A restore can keep the cluster's id, and the revision may have passed ours again since.
        if (now.id() != note.etcdCluster()
                || now.revision() < start.revision()
                || now.raftIndex() - now.revision() < note.raftLead()) {
            return REPLACED;
        }
        unconfirmed = digest != Revision.UNKNOWN;
        // A revision with no digest had been compacted, and in its own history it still is.
        if (!unconfirmed && start.revision() > 1 && !etcd.hasCompacted(start.revision())) {
            return REPLACED;
        }
        try (Watch watch = etcd.watchBehind(start.revision(), unconfirmed, now.revision(), bases.clock())) {
            bases.reporter().info("Following " + etcd.description() + " from revision " + start.revision() + ".");
            while (true) {
                Optional<String> end = watch.next(chain.tend()).flatMap(news -> take(news, watch));
                if (end.isPresent()) {
                    return end.get();
                }
            }
        }
    }

    private Optional<String> take(Watch.News news, Watch watch) {
        return switch (news) {
            case Watch.Changes(var revisions, var arrival) ->
                hasClockGoneBack(arrival).or(() -> take(revisions, arrival));
            case Watch.Reached reached -> hasClockGoneBack(reached.asked()).or(() -> take(reached, watch));
            case Watch.Lost.COMPACTED -> Optional.of(COMPACTED);
            case Watch.Lost.TOO_LARGE ->
                Optional.of("one revision was past the limit of " + Text.bytes(Watch.LARGEST_REVISION));
        };
    }

    /** Across a restart of the node, only the last mark shows it. */
    private Optional<String> hasClockGoneBack(Instant now) {
        boolean isBeforeLastMark = now.plus(ClockStep.LARGEST_BACK_IN_A_CHAIN)
                .isBefore(chain.position().until());
        return chain.noteSteps().or(() -> isBeforeLastMark ? Optional.of(CLOCK_SET_BACK) : Optional.empty());
    }

    private Optional<String> take(List<Revision> revisions, Instant arrival) {
        for (Revision revision : revisions) {
            Position last = chain.position();
            if (unconfirmed && (revision.number() != last.revision() || !Revision.agree(digest, revision.digest()))) {
                return Optional.of(etcd.hasCompacted(last.revision()) ? COMPACTED : REPLACED);
            } else if (!unconfirmed && revision.number() != last.revision() + 1) {
                return Optional.of("the datastore did not send revision " + (last.revision() + 1));
            } else if (!unconfirmed) {
                bytesSinceRoom += revision.size();
                bytesSinceSize += revision.size();
                if (bytesSinceRoom >= BYTES_BETWEEN_ROOM_CHECKS) {
                    requireRoom();
                }
                chain.add(new Item.Arrival(revision, arrival));
            }
            unconfirmed = false;
            mark();
        }
        return Optional.empty();
    }

    private Optional<String> take(Watch.Reached reached, Watch watch) {
        awaited.add(reached);
        probes++;
        if (unconfirmed) {
            // A compaction at that very revision takes its deletions, and then there may be nothing to send.
            return Optional.of(COMPACTED)
                    .filter(_ ->
                            probes > 2 && etcd.hasCompacted(chain.position().revision()));
        } else if (probes % PROBES_BETWEEN_SIZES == 0 || bytesSinceSize >= BYTES_BETWEEN_ROOM_CHECKS) {
            databaseSize = etcd.standing().databaseSize();
            bytesSinceSize = 0;
        }
        mark();
        requireRoom();
        chain.renewBase(etcd, watch, databaseSize);
        return Optional.empty();
    }

    private void mark() {
        while (!awaited.isEmpty()
                && awaited.element().revision() <= chain.position().revision()) {
            chain.add(new Item.Mark(awaited.remove().asked()));
            onCaughtUp.run();
        }
    }

    private void requireRoom() {
        chain.requireRoom(databaseSize);
        bytesSinceRoom = 0;
    }
}
