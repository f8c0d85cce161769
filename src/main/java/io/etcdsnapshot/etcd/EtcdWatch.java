package io.etcdsnapshot.etcd;

import io.etcd.jetcd.api.WatchCreateRequest;
import io.etcd.jetcd.api.WatchGrpc;
import io.etcd.jetcd.api.WatchRequest;
import io.etcd.jetcd.api.WatchResponse;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.database.Watch;
import io.etcdsnapshot.text.Text;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Every change that a member applies from some revision on. A watch says nothing of time, so once a second it also asks the
 * cluster how far it has come. It is for one thread.
 */
final class EtcdWatch implements Watch {
    /** etcd cuts its messages to the size of its largest request, so this bounds what waits in memory. */
    private static final int MESSAGES_AHEAD = 16;

    /** Waking costs several times what a change does, so those of a trickle are left to gather in the socket. */
    private static final Duration NAP = Duration.ofMillis(50);

    /** The most revisions between two probes that count as a trickle. */
    private static final int TRICKLE = 200;

    /** A message that comes sooner has gathered during the last nap. */
    private static final Duration LULL = Duration.ofMillis(3);

    private final EtcdConnection etcd;
    private final InstantSource clock;
    private final ClientCall<WatchRequest, WatchResponse> call;
    private final RevisionAssembly assembly;

    /** The network's thread only leaves here what the caller's is to do. */
    private final BlockingQueue<Supplier<Optional<News>>> inbox = new LinkedBlockingQueue<>();

    private final long held;
    private final long revisionAtStart;
    private volatile boolean open = true;
    private volatile boolean trickles;
    private long next;

    /** The cluster's revision when it was last asked. */
    private long known;

    /** When the watch last moved, or had nothing to catch up with. */
    private long moved = System.nanoTime();

    private long probed = System.nanoTime() - PROBE_INTERVAL.toNanos();
    private boolean probing;
    private long taken;

    EtcdWatch(EtcdConnection etcd, Channel channel, long from, long held, long present, InstantSource clock) {
        this.held = held;
        this.etcd = etcd;
        this.clock = clock;
        this.next = from;
        this.revisionAtStart = present;
        this.known = revisionAtStart;
        this.assembly = new RevisionAssembly(etcd::ttlOf);
        this.call = channel.newCall(
                WatchGrpc.getWatchMethod(), CallOptions.DEFAULT.withMaxInboundMessageSize(LARGEST_REVISION));
        call.start(
                new ClientCall.Listener<>() {
                    private long lastMessage = System.nanoTime();

                    @Override
                    public void onMessage(WatchResponse response) {
                        Instant arrival = clock.instant();
                        // This is the connection's only thread, which a snapshot needs all of.
                        if (trickles
                                && System.nanoTime() - lastMessage > LULL.toNanos()
                                && !etcd.isSendingASnapshot()) {
                            Interrupted.sleep(NAP);
                        }
                        inbox.add(() -> read(response, arrival));
                        lastMessage = System.nanoTime();
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        open = false;
                        fail(status.isOk() ? Status.UNAVAILABLE.withDescription("it ended the watch") : status);
                    }
                },
                new Metadata());
        call.sendMessage(WatchRequest.newBuilder()
                .setCreateRequest(WatchCreateRequest.newBuilder()
                        .setKey(EtcdConnection.ALL_KEYS)
                        .setRangeEnd(EtcdConnection.ALL_KEYS)
                        .setStartRevision(from)
                        .setUnknownFields(RevisionAssembly.IN_FRAGMENTS))
                .build());
        call.request(MESSAGES_AHEAD);
    }

    /** The connection has never broken, so all that came over it was from one process of etcd's. */
    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public Optional<News> next(Duration limit) {
        long untilProbe = probing ? Long.MAX_VALUE : probed + PROBE_INTERVAL.toNanos() - System.nanoTime();
        if (untilProbe <= 0) {
            probe();
            return Optional.empty();
        }
        try {
            return Optional.ofNullable(inbox.poll(Math.min(limit.toNanos(), untilProbe), TimeUnit.NANOSECONDS))
                    .flatMap(Supplier::get);
        } catch (InterruptedException e) {
            throw Interrupted.now();
        }
    }

    private void probe() {
        probing = true;
        probed = System.nanoTime();
        Instant asked = clock.instant();
        etcd.askRevision(revision -> inbox.add(() -> Optional.of(reached(revision, asked))), this::fail);
    }

    private Reached reached(long revision, Instant asked) {
        probing = false;
        assembly.forgetLeases();
        if (revision < known) {
            throw failed("has gone back from revision " + known + " to " + revision);
        } else if (next > known) {
            moved = System.nanoTime();
        } else if (System.nanoTime() - moved > etcd.idleLimit().toNanos()) {
            throw failed("has changes, but sent none for " + Text.duration(etcd.idleLimit()));
        }
        trickles = revision - known <= TRICKLE && next > known;
        known = revision;
        return new Reached(revision, asked);
    }

    private Optional<News> read(WatchResponse response, Instant arrival) {
        if (++taken % (MESSAGES_AHEAD / 2) == 0) {
            call.request(MESSAGES_AHEAD / 2);
        }
        if (response.getCompactRevision() != 0) {
            return Optional.of(Lost.COMPACTED);
        } else if (response.getCanceled()) {
            throw new MemberFailed(
                    Diagnosis.ofCall(Status.ABORTED.withDescription(response.getCancelReason()), etcd.endpoint()));
        }
        List<Revision> whole = assembly.add(response);
        if (assembly.largest() > LARGEST_REVISION) {
            return Optional.of(Lost.TOO_LARGE);
        } else if (whole.isEmpty()) {
            return Optional.empty();
        }
        long first = whole.getFirst().number();
        next = whole.getLast().number() + 1;
        moved = System.nanoTime();
        // Before 3.4.34 and 3.5.16, a watch that catches up across a compaction loses deletions and does not say so.
        boolean isHistory =
                first <= revisionAtStart || first < response.getHeader().getRevision();
        boolean inDoubt = isHistory && next > held + 1 && etcd.hasCompacted(Math.max(first, held + 1));
        return Optional.of(inDoubt ? Lost.COMPACTED : new Changes(whole, arrival));
    }

    private void fail(Status status) {
        inbox.add(() -> {
            throw new MemberFailed(Diagnosis.ofCall(status, etcd.endpoint()));
        });
    }

    private MemberFailed failed(String predicate) {
        return new MemberFailed(Failure.of("etcd at " + etcd.endpoint() + " " + predicate));
    }

    @Override
    public void close() {
        open = false;
        call.cancel("done", null);
    }
}
