package io.etcdsnapshot.restore;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;

import io.etcdsnapshot.backup.WaitLimit;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.distribution.ControlPlane;
import io.etcdsnapshot.etcd.EtcdAccess;
import io.etcdsnapshot.etcd.EtcdClient;
import io.etcdsnapshot.etcd.EtcdConnection;
import io.etcdsnapshot.etcd.MemberStatus;
import io.etcdsnapshot.etcd.Peers;
import io.etcdsnapshot.kine.KineRevisions;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.snapshot.Member;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Waits until a node that has been started on restored data works, as far as it can without the other members. */
record StartCheck(EtcdClient etcd, Host host, Duration limit, Reporter reporter) {
    /** Times {@code --wait}. The kubelet may pause for five minutes before it starts a pod again. */
    private static final int POD_PATIENCE = 6;

    Ending.Seen of(RestoreProgress note) {
        if (!note.supervisor().startsEtcd()) {
            return Ending.Seen.nothingOf(note);
        }
        Optional<ControlPlane> pods = note.supervisor().controlPlane(host);
        Duration patience = pods.isPresent() ? limit.multipliedBy(POD_PATIENCE) : limit;
        var wait = new Wait(
                new WaitLimit(patience, reporter),
                patience,
                pods.isPresent()
                        ? "see `journalctl -u kubelet`, and the pods' logs in /var/log/pods"
                        : "see the service's log");
        Ending.Seen seen = Ending.Seen.nothingOf(note);
        try {
            if (note.kind() == RestoreProgress.Kind.SQLITE) {
                awaitKine(note, wait);
                return seen.withEtcdServing();
            } else if (pods.isPresent() && !note.roster().others().isEmpty()) {
                seen = census(note, pods.get().peerTls(), wait);
                if (note.roster().members().size() - seen.waitingFor().size()
                        < majorityOf(note.roster().members())) {
                    return seen;
                }
            }
            long revision = awaitEtcd(note, wait);
            seen = seen.withEtcdServing();
            pods.filter(ControlPlane::hasApiServer)
                    .ifPresent(node ->
                            awaitKubernetes(node, revision, note.leftToDo().isEmpty(), wait));
            return seen;
        } catch (Failure e) {
            return seen.with(e);
        }
    }

    private static int majorityOf(List<Member> members) {
        return members.size() / 2 + 1;
    }

    /** Which members run as the restored cluster's, and which still as another's. */
    private Ending.Seen census(RestoreProgress note, EtcdAccess.Tls tls, Wait wait) {
        RestoreProgress.Roster roster = note.roster();
        Optional<Long> restored = Optional.of(roster.clusterId());
        Map<String, Member> byName = roster.members().stream().collect(toMap(Member::name, member -> member));
        List<Member> others = roster.others().stream()
                .map(other -> byName.get(other.member()))
                .toList();
        Member self = roster.members().stream()
                .filter(not(others::contains))
                .findFirst()
                .orElseThrow();
        wait.until(
                "etcd to start",
                "this node's etcd does not answer as a member of the restored cluster",
                () -> Peers.clusterOf(self, tls).equals(restored));

        List<Optional<Long>> clusters = Task.map(others, others.size(), member -> Peers.clusterOf(member, tls));
        long stillOld = clusters.stream()
                .filter(id -> id.isPresent() && !id.equals(restored))
                .count();
        return new Ending.Seen(
                IntStream.range(0, others.size())
                        .filter(i -> !clusters.get(i).equals(restored))
                        .mapToObj(roster.others()::get)
                        .toList(),
                !roster.before().isEmpty() && stillOld >= majorityOf(roster.before()),
                false,
                Optional.empty());
    }

    /** An API server writes as soon as it is up. Beside a stale log, kine would serve the old data in silence. */
    private static void awaitKine(RestoreProgress note, Wait wait) {
        wait.until("the server to write", "the service has started, but has not written to " + note.sqlite(), () -> {
            KineRevisions found = KineRevisions.of(note.sqlite());
            if (found.restoredAt() != note.revision()) {
                throw Failure.of("the service has started, but " + note.sqlite()
                        + " is not the restored data, and is at revision " + found.newest());
            }
            return found.lastOfAClient() > note.revision();
        });
    }

    /** Returns its revision. */
    private long awaitEtcd(RestoreProgress note, Wait wait) {
        long revision = wait.until("etcd to answer", () -> {
            try {
                MemberStatus status = etcd.use(EtcdConnection::status);
                if (!status.hasLeader()) {
                    throw Failure.of("it has no leader");
                }
                return status.revision();
            } catch (Failure e) {
                throw e.within("the service has started, but its etcd does not answer");
            }
        });
        if (revision < note.revision()) {
            throw Failure.of(
                    "the service has started, but its etcd is at revision " + revision + ", not " + note.revision(),
                    "check that it uses " + note.site().dataDir());
        }
        return revision;
    }

    /** Only a kubelet that the restored cluster knows, and that reaches it, can renew its lease there. */
    private void awaitKubernetes(ControlPlane node, long since, boolean kubeletCanReachIt, Wait wait) {
        awaitUnlessFull(
                wait, "the API server", node::isApiServerReady, "etcd serves, but this node's API server is not ready");
        if (kubeletCanReachIt) {
            awaitUnlessFull(
                    wait,
                    "the kubelet to report",
                    () -> etcd.use(member -> member.revisionOf(node.heartbeat())) > since,
                    "the API server is ready, but this node's kubelet has not reported to it");
        }
    }

    private void awaitUnlessFull(Wait wait, String what, BooleanSupplier holds, String otherwise) {
        var full = new AtomicBoolean();
        wait.until(what, otherwise, () -> {
            full.set(etcd.use(EtcdConnection::alarms).contains(Alarm.NOSPACE));
            return full.get() || holds.getAsBoolean();
        });
        if (full.get()) {
            throw Failure.of(
                    "etcd serves, but takes no writes, since its file is still past its quota",
                    "free the history that the restore has dropped with `sudo " + etcd.etcdctl()
                            + " defrag --cluster`, and then run the same with `alarm disarm`");
        }
    }

    /** One limit for all that is waited for. */
    private record Wait(WaitLimit shared, Duration limit, String advice) {
        void until(String what, String otherwise, BooleanSupplier holds) {
            var _ = until(
                    what,
                    () -> Optional.of(what).filter(_ -> holds.getAsBoolean()).orElseThrow(() -> Failure.of(otherwise)));
        }

        <T> T until(String what, Supplier<T> check) {
            return switch (shared.persist(check, new RestoreEvent.Waiting(what, limit))) {
                case Attempt.Succeeded<T>(var value) -> value;
                case Attempt.Failed<T>(var cause) -> throw Failure.of(cause.problem(), advice, cause);
            };
        }
    }
}
