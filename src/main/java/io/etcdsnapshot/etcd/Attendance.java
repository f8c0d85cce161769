package io.etcdsnapshot.etcd;

import io.etcd.jetcd.api.Member;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Task;
import java.util.List;
import java.util.function.Function;

/**
 * Which of the cluster's voting members take part in it, as far as can be seen from this node.
 *
 * @param absent each with its name, or its peer URLs if it has never started
 */
public record Attendance(int voters, List<String> absent) {
    /** @param ask connects to another member, and returns what it says of itself */
    static Attendance of(List<Member> members, long self, Function<Endpoint, MemberStatus> ask) {
        List<Member> voters =
                members.stream().filter(member -> !member.getIsLearner()).toList();
        List<List<String>> absent = Task.map(
                voters,
                voters.size(),
                member -> member.getID() == self || isPresent(member, ask) ? List.of() : List.of(nameOf(member)));
        return new Attendance(
                voters.size(), absent.stream().flatMap(List::stream).toList());
    }

    private static boolean isPresent(Member member, Function<Endpoint, MemberStatus> ask) {
        List<Endpoint> ways = member.getClientURLsList().stream()
                .flatMap(url -> Endpoint.parse(url, true).stream())
                .toList();
        // One that offers only a Unix socket cannot be asked from here.
        return ways.isEmpty() ? member.getClientURLsCount() > 0 : ways.stream().anyMatch(way -> answers(way, ask));
    }

    private static boolean answers(Endpoint way, Function<Endpoint, MemberStatus> ask) {
        try {
            return ask.apply(way).hasLeader();
        } catch (Failure e) {
            // A member that refuses our certificate is running.
            return !Outage.explains(e);
        }
    }

    private static String nameOf(Member member) {
        return member.getName().isEmpty() ? String.join(",", member.getPeerURLsList()) : member.getName();
    }
}
