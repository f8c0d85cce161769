package io.etcdsnapshot.doctor;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.config.EtcdSettings;
import io.etcdsnapshot.config.NodeDatastore;
import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.distribution.DataDir;
import io.etcdsnapshot.distribution.RancherServer;
import io.etcdsnapshot.etcd.Attendance;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.etcd.Fullness;
import io.etcdsnapshot.etcd.MemberStatus;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.text.Text;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Is etcd there, well and reachable with certificates that will last? */
public record EtcdChecks(NodeDatastore datastore, Clock clock, Reporter reporter) {
    private record Answer(
            Endpoint endpoint,
            MemberStatus status,
            Attempt<List<Member>> members,
            Attempt<List<Alarm>> alarms,
            Attempt<Attendance> attendance,
            Attempt<Fullness> fullness) {}

    /** The findings, and what etcd told that other checks need. */
    record Report(List<Finding> findings, Optional<Long> databaseSize, List<Member> members) {}

    Report run() {
        return settings()
                .sqlite()
                .map(files -> SqliteCheck.run(files, datastore))
                .orElseGet(this::ofEtcd);
    }

    private EtcdSettings settings() {
        return datastore.settings();
    }

    private Report ofEtcd() {
        Attempt<Answer> attempt = Attempt.of(this::ask);
        Optional<Answer> answer = attempt.value();
        List<Member> members = answer.flatMap(found -> reporter.attempt("etcd's members", found.members()::orThrow))
                .orElse(List.of());
        List<Finding> findings = List.of(
                Finding.attempt("etcd", check -> health(check, attempt.orThrow())),
                ifAnswered("etcd-alarms", answer, this::alarms),
                Finding.attempt("certificates", new CertificateCheck(settings(), clock.instant())::run),
                Finding.attempt("member-names", check -> memberNames(check, members)),
                ifAnswered("peer-address", answer, this::peerAddress));
        return new Report(
                Stream.concat(findings.stream(), answer.flatMap(this::quota).stream())
                        .toList(),
                answer.map(found -> found.status().databaseSize()),
                members);
    }

    private Answer ask() {
        Optional<String> missing = settings().missing(clock.instant());
        if (missing.isPresent()) {
            throw Failure.of(
                    "etcd is not ready (" + missing.get() + ")",
                    "wait for the server to finish starting, or read its log");
        }
        return datastore
                .etcd()
                .use(etcd -> new Answer(
                        etcd.endpoint(),
                        etcd.status(),
                        Attempt.of(etcd::members),
                        Attempt.of(etcd::alarms),
                        Attempt.of(etcd::attendance),
                        Attempt.of(() -> datastore.fullnessOf(etcd))));
    }

    /** The server's directory, if its etcd is the one that we ask. */
    private Optional<DataDir> data() {
        return settings().isDiscovered() && settings().distribution() instanceof RancherServer server
                ? Optional.of(server.data())
                : Optional.empty();
    }

    private static Finding ifAnswered(String check, Optional<Answer> answer, BiFunction<String, Answer, Finding> body) {
        return answer.map(found -> Finding.attempt(check, _ -> body.apply(check, found)))
                .orElse(Finding.skip(check, "etcd did not answer"));
    }

    private static Finding health(String check, Answer found) {
        String etcd = "etcd " + found.status().version() + " at " + found.endpoint();
        if (!found.status().hasLeader()) {
            return Finding.fail(
                    check,
                    etcd + " has no leader, so its snapshots may be behind; bring a majority of the members back");
        }
        String holds = etcd + " holds " + Text.bytes(found.status().databaseSize());
        return found.attendance()
                .value()
                .filter(members -> !members.absent().isEmpty())
                .map(members -> Finding.warn(
                        check,
                        holds + ", but " + members.absent().size() + " of its " + members.voters()
                                + " members cannot be reached from here or cannot reach the leader ("
                                + String.join(", ", members.absent())
                                + "); bring each back or remove it, before another failure costs the majority"))
                .orElse(Finding.ok(check, holds));
    }

    private Finding alarms(String check, Answer answer) {
        List<Alarm> alarms = answer.alarms().orThrow();
        String cure = alarms.contains(Alarm.CORRUPT)
                ? "replace the corrupt member, and do not trust its snapshots"
                : wayToRoom(answer);
        return Finding.of(
                check,
                alarms.stream()
                        .map(alarm -> "etcd has raised the alarm " + alarm)
                        .toList(),
                cure,
                "no alarm is raised");
    }

    /** Empty while there is room, and once the alarm tells the same. */
    private Optional<Finding> quota(Answer answer) {
        return answer.fullness()
                .value()
                .filter(etcd -> etcd.isNearlyFull() && !etcd.hasNoSpaceAlarm())
                .map(etcd -> {
                    long quota = etcd.quota().orElse(Fullness.USUAL_QUOTA);
                    return Finding.warn(
                            "etcd-quota",
                            "the database takes " + etcd.size() * 100 / quota + "% of "
                                    + (etcd.quota().isPresent() ? "its" : "etcd's usual") + " quota of "
                                    + Text.bytes(quota) + ", at which etcd takes no more writes; " + wayToRoom(answer));
                });
    }

    private String wayToRoom(Answer answer) {
        List<String> cure = Fullness.cure(answer.status().revision());
        return "`etcd-snapshot inspect live` shows what takes the room. To free the history, run `sudo "
                + datastore.etcd().etcdctl() + " " + cure.getFirst() + "`, and then the same with "
                + cure.stream().skip(1).map(words -> "`" + words + "`").collect(joining(" and "));
    }

    private Finding memberNames(String check, List<Member> members) {
        List<String> names = Stream.concat(
                        members.stream().map(Member::name), data().flatMap(DataDir::memberName).stream())
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
        if (names.isEmpty()) {
            return Finding.skip(check, "no member's name is known");
        }
        return Finding.of(
                check,
                names.stream()
                        .filter(name -> Member.hostPart(name).isEmpty())
                        .map(name -> "the etcd member name " + name + " has an empty host part")
                        .toList(),
                "snapshots work, but older releases cannot match it to its Node, so remove that server from the cluster and join it again (on a lone server, run a cluster reset)",
                "each member's name has a host part");
    }

    private Finding peerAddress(String check, Answer answer) {
        if (!settings().isDiscovered()) {
            return Finding.skip(check, "the member may be on another machine");
        }
        List<String> faults = answer.members().orThrow().stream()
                .filter(member -> member.id() == answer.status().id())
                .flatMap(member -> member.peerUrls().stream()
                        .filter(url -> !Endpoint.parse(url, true)
                                .flatMap(peer -> Host.hasAddress(peer.host()))
                                .orElse(true))
                        .map(url -> "the peer address " + url + " of member " + member.name()
                                + " is no longer this machine's"))
                .toList();
        return Finding.of(check, faults, ClusterChecks.MOVED_CURE, "this member's peer address is this machine's");
    }
}
