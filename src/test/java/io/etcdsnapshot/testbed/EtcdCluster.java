package io.etcdsnapshot.testbed;

import static java.util.stream.Collectors.joining;

import java.math.BigInteger;
import java.util.List;
import java.util.Map;

/** Three real members on loopback, any of which can be cut off from its peers while clients still reach it. */
public final class EtcdCluster implements AutoCloseable {
    private final Map<String, PeerGate> gates = Map.of("a", new PeerGate(), "b", new PeerGate(), "c", new PeerGate());

    public final EtcdServer a = start("a");
    public final EtcdServer b = start("b");
    public final EtcdServer c = start("c");

    public EtcdCluster() {
        members().forEach(EtcdServer::ready);
    }

    private EtcdServer start(String name) {
        return new EtcdServer(
                name,
                Programs.newDirectory(),
                true,
                // A busy machine must not cost this cluster its leader.
                "--heartbeat-interval=100",
                "--election-timeout=1000",
                "--listen-peer-urls=" + gates.get(name).urlBehind(),
                "--initial-advertise-peer-urls=" + gates.get(name).url(),
                "--initial-cluster="
                        + gates.entrySet().stream()
                                .map(gate ->
                                        gate.getKey() + "=" + gate.getValue().url())
                                .collect(joining(",")));
    }

    public List<EtcdServer> members() {
        return List.of(a, b, c);
    }

    public String[] urls() {
        return members().stream().map(EtcdServer::url).toArray(String[]::new);
    }

    /** The member believes in its leader for a while yet. */
    public void cutOff(EtcdServer member) {
        PeerGate own = gates.get(member.member());
        gates.values().forEach(gate -> gate.shutOut(request -> gate.equals(own) || request.contains(own.url())));
    }

    public void heal() {
        gates.values().forEach(gate -> gate.shutOut(_ -> false));
    }

    /** Has the others hand the lead to this member. */
    public void makeLeader(EtcdServer member) {
        BigInteger id = member.status().at("/header/member_id").bigIntegerValue();
        Programs.await("a new leader", () -> {
            // Only the leader of the moment can do it.
            members().forEach(each -> each.ctl("move-leader", id.toString(16)));
            return member.status().path("leader").bigIntegerValue().equals(id);
        });
    }

    /** Writes through this member, as soon as it has a leader. */
    public static void putOnceLed(EtcdServer member, String key, String value) {
        Programs.await(
                "a leader",
                () -> member.ctl("put", key, value, "--command-timeout=1s").exit() == 0);
    }

    @Override
    public void close() {
        members().forEach(EtcdServer::close);
        gates.values().forEach(PeerGate::close);
    }
}
