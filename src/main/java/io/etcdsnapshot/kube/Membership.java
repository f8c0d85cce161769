package io.etcdsnapshot.kube;

import io.etcdsnapshot.snapshot.Member;
import java.util.List;
import java.util.Optional;

/** Who is in the cluster. A Node and an etcd member belong together by annotation, never by name. */
public record Membership(List<ClusterNode> nodes, List<Member> members) {
    public Optional<ClusterNode> nodeOf(Member member) {
        return nodes.stream()
                .filter(node -> !node.member().isEmpty() && node.member().equals(member.name()))
                .findFirst();
    }

    /** The host parts of the members that no Node claims: these are servers without an agent. */
    public List<String> agentlessHosts() {
        return members.stream()
                .filter(member -> nodeOf(member).isEmpty())
                .map(member -> Member.hostPart(member.name()))
                .toList();
    }

    /** Whether {@code judge} can be sure that {@code node} has left the cluster. */
    public boolean hasLeft(String node, String judge) {
        if (!hasNode(judge) || hasNode(node) || members.isEmpty()) {
            return false;
        }
        // A member with no host part could be anyone. The suffix of with-node-id is not in a member's name.
        return agentlessHosts().stream()
                .noneMatch(host -> host.isEmpty() || host.equals(node) || host.equals(Member.hostPart(node)));
    }

    public boolean hasNode(String name) {
        return nodes.stream().anyMatch(node -> node.name().equals(name));
    }
}
