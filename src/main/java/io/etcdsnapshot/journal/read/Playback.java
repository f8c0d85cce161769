package io.etcdsnapshot.journal.read;

import io.etcdsnapshot.database.Replay;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.journal.format.Item;
import io.etcdsnapshot.journal.format.Position;
import io.etcdsnapshot.journal.format.Segment;
import io.etcdsnapshot.journal.format.Span;
import io.etcdsnapshot.read.Moment;
import io.etcdsnapshot.read.Point;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;

/** Adds a span's revisions to its base, up to a point. It is for one use. */
final class Playback implements Segment.Visitor {
    private final Span span;
    private final Point point;
    private final Replay replay;
    private final long baseRevision;
    private final Instant limit;

    /** The state so far, and the latest time at which it is known to have been the cluster's. */
    private Moment.Reached reached;

    private boolean stopped;

    /** The last that was played. */
    private Optional<Segment> played = Optional.empty();

    /** Whether the segment that is being read is one of those. */
    private boolean isRepeat;

    private Playback(Span span, Point point, Replay replay) {
        this.span = span;
        this.point = point;
        this.replay = replay;
        this.baseRevision = span.base().revision();
        this.limit = point instanceof Point.Time(var time, var isNow) && !isNow ? span.limitFor(time) : Instant.MAX;
        this.reached = new Moment.Reached(baseRevision, span.base().time());
    }

    static Moment.Changes of(Span span, Point point) {
        return (replay, identities, onProgress) -> new Playback(span, point, replay).run(identities, onProgress);
    }

    private Moment.Reached run(Identities identities, Runnable onProgress) throws IOException {
        if (replay.start().revision() != baseRevision) {
            throw new Damaged("its base is at revision " + replay.start().revision() + ", whatever its name says");
        }
        try (var files = new ReadAhead(span.chain().folder(), span.segments(), identities, _ -> {})) {
            while (!hasArrived() && files.hasNext()) {
                played = Optional.of(files.next(this).last());
                onProgress.run();
            }
        }
        return reached;
    }

    private boolean hasArrived() {
        return stopped || (point instanceof Point.Revision wanted && reached.revision() == wanted.number());
    }

    @Override
    public void begin(Segment.Header header) throws Damaged {
        if (played.isPresent()) {
            long next = played.get().next().number();
            isRepeat = header.number() < next;
            if (header.number() == next) {
                header.requireToFollow(played.get());
            }
        }
        if (header.start().revision() == baseRevision) {
            requireHistoryOfBase(header.digest());
        }
    }

    @Override
    public void item(Item item, Position before) throws IOException {
        if (isRepeat || hasArrived()) {
            return;
        } else if (before.revision() >= baseRevision) {
            take(item, before);
        } else if (item instanceof Item.Arrival(var revision, var _) && revision.number() == baseRevision) {
            requireHistoryOfBase(revision.digest());
        }
    }

    private void requireHistoryOfBase(long digest) throws Damaged {
        if (!Revision.agree(digest, replay.start().digest())) {
            throw new Damaged("its base and its segments are of different histories");
        }
    }

    private void take(Item item, Position before) throws IOException {

        switch (item) {
            case Item.Mark(var until) -> {
                stopped = !until.isBefore(limit);
                heldUntil(stopped ? limit : until);
            }
            case Item.Arrival next
            when next.time().isAfter(limit) -> {
                // A late one may well have been committed before the limit.
                heldUntil(before.isLate(next) ? before.until() : limit);
                stopped = true;
            }
            case Item.Arrival next -> {
                replay.add(next.revision());
                reached = new Moment.Reached(next.revision().number(), reached.time());
                if (!before.isLate(next) || point instanceof Point.Revision) {
                    heldUntil(next.time());
                }
            }
        }
    }

    private void heldUntil(Instant time) {
        if (time.isAfter(reached.time())) {
            reached = new Moment.Reached(reached.revision(), time);
        }
    }
}
