import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.KeyValue;
import io.etcd.jetcd.api.MaintenanceGrpc;
import io.etcd.jetcd.api.PutRequest;
import io.etcd.jetcd.api.RangeRequest;
import io.etcd.jetcd.api.RequestOp;
import io.etcd.jetcd.api.StatusRequest;
import io.etcd.jetcd.api.TxnRequest;
import io.grpc.ManagedChannel;
import io.etcdsnapshot.tls.Pem;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import java.util.logging.LogManager;

/**
 * Usage: Fill URL TLS-DIRECTORY MIB writes seeded pods and Secrets until etcd's database has that size, and
 * Fill URL TLS-DIRECTORY MIB objects puts them under an API server's keys. Fill URL TLS-DIRECTORY COUNT changes
 * rewrites so many of those, and Fill URL TLS-DIRECTORY COUNT keys writes so many small values.
 * Fill URL TLS-DIRECTORY MIB copies fills it with copies of the Pod and the Secret team-00/app-000000, and prints their number.
 * Fill URL TLS-DIRECTORY COUNT pods|heartbeats [RATE] gives each write a revision of its own, at so many a second.
 */
void main(String[] arguments) throws Exception {
    LogManager.getLogManager().reset();
    URI url = URI.create(arguments[0]);
    Path tls = Path.of(arguments[1]);
    String mode = arguments.length > 3 ? arguments[3] : "filler";
    boolean byCount = mode.equals("keys") || mode.equals("changes");
    long wanted = Long.parseLong(arguments[2]) << (byCount ? 0 : 20);
    var channel = NettyChannelBuilder.forAddress(new InetSocketAddress(url.getHost(), url.getPort()))
            .sslContext(GrpcSslContexts.forClient()
                    .trustManager(Pem.certificates(tls.resolve("server-ca.crt")))
                    .keyManager(Pem.privateKey(tls.resolve("client.key")), Pem.certificates(tls.resolve("client.crt")))
                    .build())
            .build();
    if (mode.equals("pods") || mode.equals("heartbeats")) {
        writeSingly(channel, Integer.parseInt(arguments[2]), mode, arguments.length > 4 ? Integer.parseInt(arguments[4]) : Integer.MAX_VALUE);
        channel.shutdownNow();
        return;
    }
    if (mode.equals("copies")) {
        IO.println(writeCopies(channel, wanted));
        channel.shutdownNow();
        return;
    }
    var random = new Random(wanted);
    var status = MaintenanceGrpc.newBlockingStub(channel);
    // Each revision has written a hundred, so new objects get numbers that are still free.
    long first = mode.equals("objects") ? 100 * (status.status(StatusRequest.getDefaultInstance()).getHeader().getRevision() - 1) : 0;
    for (long keys = 0; (byCount ? keys : status.status(StatusRequest.getDefaultInstance()).getDbSize()) < wanted; keys += 100) {
        var batch = TxnRequest.newBuilder();
        for (int i = 0; i < 100; i++) {
            // One object in ten is a Secret, whose content does not compress.
            String value = mode.equals("keys") ? uid(random).toString().repeat(6) : i % 10 == 0 ? secret(random) : pod(random);
            String key = "/filler/" + uid(random);
            if (mode.equals("objects") || mode.equals("changes")) {
                long number = first + keys + i;
                key = "/registry/%s/team-%d/app-%d".formatted(i % 10 == 0 ? "secrets" : "pods", number % 60, number);
                value = value.replaceFirst("\"metadata\":\\{(\"name\".*?team-\\d+\",)?", "\"metadata\":{\"name\":\"app-" + number + "\",")
                        .replace(",\n]}", "]}");
            }
            batch.addSuccess(RequestOp.newBuilder()
                    .setRequestPut(PutRequest.newBuilder()
                            .setKey(ByteString.copyFromUtf8(key))
                            .setValue(ByteString.copyFromUtf8(value))));
        }
        KVGrpc.newBlockingStub(channel).txn(batch.build());
    }
    channel.shutdownNow();
}

/** Names of the same length can take the place of the template's without a protobuf encoder. */
long writeCopies(ManagedChannel channel, long size) {
    var etcd = KVGrpc.newBlockingStub(channel);
    List<KeyValue> templates = Stream.of("secrets", "pods")
            .map(kind -> ByteString.copyFromUtf8("/registry/" + kind + "/team-00/app-000000"))
            .map(key -> etcd.range(RangeRequest.newBuilder().setKey(key).build()).getKvs(0))
            .toList();
    long count = 0;
    while (MaintenanceGrpc.newBlockingStub(channel).status(StatusRequest.getDefaultInstance()).getDbSize() < size) {
        var batch = TxnRequest.newBuilder();
        for (int i = 0; i < 100; i++) {
            long number = ++count;
            UnaryOperator<ByteString> renamed = bytes -> ByteString.copyFrom(
                    bytes.toString(StandardCharsets.ISO_8859_1)
                            .replace("team-00", "team-%02d".formatted(number / 10 % 60))
                            .replace("app-000000", "app-%06d".formatted(number)),
                    StandardCharsets.ISO_8859_1);
            KeyValue template = templates.get(i % 10 == 0 ? 0 : 1);
            batch.addSuccess(RequestOp.newBuilder()
                    .setRequestPut(PutRequest.newBuilder()
                            .setKey(renamed.apply(template.getKey()))
                            .setValue(renamed.apply(template.getValue()))));
        }
        etcd.txn(batch.build());
    }
    return count;
}

/** With many under way at once, so that etcd alone limits the rate. */
void writeSingly(ManagedChannel channel, int count, String mode, int rate) throws Exception {
    var random = new Random(count);
    List<ByteString> values = Stream.generate(() -> mode.equals("pods") ? pod(random) : uid(random).toString().repeat(7))
            .limit(20_000)
            .map(ByteString::copyFromUtf8)
            .toList();
    var underWay = new ArrayDeque<Future<?>>();
    long start = System.nanoTime();
    for (int i = 0; i < count; i++) {
        TimeUnit.NANOSECONDS.sleep(start + i * 1_000_000_000L / rate - System.nanoTime());
        underWay.add(KVGrpc.newFutureStub(channel).put(PutRequest.newBuilder()
                .setKey(ByteString.copyFromUtf8("/" + mode + "/" + random.nextInt(5000)))
                .setValue(values.get(i % values.size()))
                .build()));
        if (underWay.size() == 500) {
            underWay.remove().get();
        }
    }
    for (Future<?> write : underWay) {
        write.get();
    }
    IO.println(Math.round(count * 1e9 / (System.nanoTime() - start)));
}

String pod(Random random) {
    String app = "app-" + random.nextInt(400);
    var pod = new StringBuilder("""
            {"kind":"Pod","apiVersion":"v1","metadata":{"name":"%s-%08x","namespace":"team-%d","uid":"%s",
            "creationTimestamp":"%s","labels":{"app.kubernetes.io/name":"%1$s"},
            "ownerReferences":[{"apiVersion":"apps/v1","kind":"ReplicaSet","uid":"%s","controller":true}]},"containers":[
            """.formatted(app, random.nextInt(), random.nextInt(60), uid(random), time(random), uid(random)));
    for (int container = random.nextInt(2, 9); container > 0; container--) {
        pod.append("""
                {"name":"%s-%d","image":"images.example/%1$s:v1.%d","containerID":"containerd://%016x%016x%016x",
                "resources":{"limits":{"cpu":"%dm","memory":"%dMi"}},"ports":[{"containerPort":%d,"protocol":"TCP"}],
                "volumeMounts":[{"name":"kube-api-access-%05x","readOnly":true,"mountPath":"/var/run/secrets"}],
                "state":{"running":{"startedAt":"%s"}},"ready":true,"restartCount":%d,"imagePullPolicy":"IfNotPresent",
                "fieldsV1":{"f:image":{},"f:imagePullPolicy":{},"f:name":{},"f:ports":{},"f:resources":{".":{},
                "f:limits":{".":{},"f:cpu":{},"f:memory":{}}},"f:terminationMessagePath":{},"f:volumeMounts":{}}},
                """.formatted(
                        app, container, random.nextInt(40), random.nextLong(), random.nextLong(), random.nextLong(),
                        random.nextInt(40) * 50, random.nextInt(32) * 64, random.nextInt(1024, 9999),
                        random.nextInt(1 << 20), time(random), random.nextInt(4)));
    }
    return pod.append("]}").toString();
}

String secret(Random random) {
    byte[] content = new byte[random.nextInt(500, 4000)];
    random.nextBytes(content);
    return """
            {"kind":"Secret","apiVersion":"v1","metadata":{"uid":"%s"},"data":{"release":"%s"}}
            """.formatted(uid(random), Base64.getEncoder().encodeToString(content));
}

UUID uid(Random random) {
    return new UUID(random.nextLong(), random.nextLong());
}

Instant time(Random random) {
    return Instant.ofEpochSecond(1_700_000_000L + random.nextInt(30_000_000));
}
