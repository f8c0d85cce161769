package io.etcdsnapshot.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.database.Datastore;
import io.etcdsnapshot.database.SnapshotSource;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Samples;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** An etcd with a past, which gives made-up snapshots. Its ids come from its addresses, as a real one's do. */
final class SimulatedCluster {
    enum Kind {
        PLAIN,
        /** Left at etcd's defaults, so that each such has the same ids. */
        PLAIN_ON_LOCALHOST,
        KUBERNETES,
        /** Not even its id can be read without the API server. */
        KUBERNETES_UNDER_KMS
    }

    final Kind kind;
    private final String place;
    private final int size;
    private final int keys;
    private int installations;
    private int restores;
    private int writes;
    boolean wiped;

    SimulatedCluster(String place, Kind kind, int size, int keys) {
        this.place = place;
        this.kind = kind;
        this.size = size;
        this.keys = keys;
    }

    /** What the oracle knows it by, and its uid if it has one. */
    String name() {
        return place + "-" + installations;
    }

    boolean isKubernetes() {
        return kind == Kind.KUBERNETES || kind == Kind.KUBERNETES_UNDER_KMS;
    }

    void restore() {
        restores++;
        wiped = false;
    }

    /** The addresses are the same as before, and so are etcd's ids. */
    void reinstall() {
        installations++;
        wiped = false;
    }

    private List<Member> members() {
        return IntStream.range(0, size)
                .mapToObj(i -> {
                    boolean local = kind == Kind.PLAIN_ON_LOCALHOST;
                    String url = local ? "http://localhost:2380" : "https://" + place + i + ".test:2380";
                    return new Member(
                            Integer.toUnsignedLong((url + restores).hashCode()),
                            local ? "default" : place + i,
                            List.of(url));
                })
                .toList();
    }

    EtcdIdentity identity() {
        return new EtcdIdentity(Long.toHexString(members().getFirst().id() + 1), members(), 2379, "");
    }

    BoltFile state() {
        var file = new BoltFile();
        members()
                .forEach(member -> file.withMember(
                        member.id(), member.name(), member.peerUrls().getFirst()));
        if (wiped) {
            return file;
        }
        switch (kind) {
            case KUBERNETES -> file.ofCluster(name());
            case KUBERNETES_UNDER_KMS ->
                file.put(
                        "/registry/namespaces/kube-system",
                        ("k8s:enc:kms:v2:vault:" + name().hashCode()).getBytes(UTF_8));
            case PLAIN, PLAIN_ON_LOCALHOST -> file.put("/" + place, new byte[1]);
        }
        return file.withKeys(keys + writes++);
    }

    Datastore datastore() {
        return offer -> offer.take(new Source(state().snapshot(), identity()), true);
    }

    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    private record Source(byte[] bytes, EtcdIdentity etcd) implements SnapshotSource, SnapshotSource.Stream {
        @Override
        public long size() {
            return bytes.length;
        }

        @Override
        public Fingerprint transferTo(OutputStream out, LongConsumer progress) throws IOException {
            out.write(bytes);
            return Samples.fingerprint(bytes, bytes);
        }

        @Override
        public void close() {}

        @Override
        public SnapshotSource.Stream snapshot() {
            return this;
        }

        @Override
        public Sender sender() {
            return new Sender(
                    DatastoreKind.ETCD,
                    Long.toHexString(etcd.members().getFirst().id()),
                    "3.5.16",
                    etcd);
        }

        @Override
        public List<Alarm> alarms() {
            return List.of();
        }
    }
}
