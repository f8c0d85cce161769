import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.MaintenanceGrpc;
import io.etcd.jetcd.api.PutRequest;
import io.etcd.jetcd.api.RequestOp;
import io.etcd.jetcd.api.StatusRequest;
import io.etcd.jetcd.api.TxnRequest;
import io.etcdsnapshot.tls.Pem;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import java.util.logging.LogManager;

/**
 * Usage: Fill URL TLS-DIRECTORY MIB writes seeded pods and Secrets until etcd's database has that size, and
 * Fill URL TLS-DIRECTORY MIB objects puts them under an API server's keys. Fill URL TLS-DIRECTORY COUNT changes
 * rewrites so many of those, and Fill URL TLS-DIRECTORY COUNT keys writes so many small values.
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
