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
        return start(name, gates.get(name).urlBehind(), gates.get(name).url(), "--initial-cluster=" + initialCluster());
    }

    private static EtcdServer start(String name, String listenUrl, String peerUrl, String... flags) {
        return new EtcdServer(
                name,
                Programs.newDirectory(),
                true,
                Programs.words(
                                // A busy machine must not cost this cluster its leader.
                                "--heartbeat-interval=100",
                                "--election-timeout=1000",
                                "--listen-peer-urls=" + listenUrl,
                                "--initial-advertise-peer-urls=" + peerUrl,
                                List.of(flags))
                        .toArray());
    }

    private String initialCluster() {
        return gates.entrySet().stream()
                .map(gate -> gate.getKey() + "=" + gate.getValue().url())
                .collect(joining(","));
    }

    /** Adds a fourth member with no data of its own, which the caller closes. */
    public EtcdServer join(String name) {
        String url = "http://127.0.0.1:" + Programs.freePort();
        // etcd refuses until its members have been in touch for five seconds.
        Programs.await(
                "etcd to accept a member",
                () -> a.ctl("member", "add", name, "--peer-urls", url).exit() == 0);
        return start(
                        name,
                        url,
                        url,
                        "--initial-cluster=" + initialCluster() + "," + name + "=" + url,
                        "--initial-cluster-state=existing")
                .ready();
    }

    /** Kills every member, and removes its data directory. */
    public void destroy() {
        members().forEach(EtcdServer::close);
        members().forEach(member -> Programs.run("rm", "-r", member.dataDir()).succeeded());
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
