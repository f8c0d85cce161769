package io.etcdsnapshot.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.tls.LoopbackIdentity;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** HTTPS on 127.0.0.1, for whoever has its token. Each request has a thread, which nothing interrupts. */
public final class LoopbackServer implements AutoCloseable {
    /** Watches included. k9s holds one for each view that it has shown. */
    private static final int MOST_REQUESTS = 200;

    /** The JDK takes these only as system properties, and reads them once. */
    private static final Map<String, String> SETTINGS = Map.of(
            "sun.net.httpserver.nodelay", "true",
            "jdk.httpserver.maxConnections", "1000",
            "sun.net.httpserver.maxReqHeaderSize", "65536",
            "sun.net.httpserver.maxReqTime", "10");

    private final ReadOnlyApi api;
    private final Reporter reporter;
    private final LoopbackIdentity identity;
    private final Secret token = newToken();
    private final Semaphore requests = new Semaphore(MOST_REQUESTS);
    private final CountDownLatch closed = new CountDownLatch(1);
    private final HttpsServer server;

    public LoopbackServer(ServedCluster cluster, LoopbackIdentity identity, Reporter reporter) {
        this.identity = identity;
        this.api = new ReadOnlyApi(cluster, closed);
        this.reporter = reporter;
        reporter.conceal(token);
        SETTINGS.forEach(System::setProperty);
        try {
            server = HttpsServer.create(
                    new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), MOST_REQUESTS, "/", this::handle);
        } catch (IOException e) {
            throw Failure.cannot("listen on", "127.0.0.1", e);
        }
        server.setHttpsConfigurator(new HttpsConfigurator(identity.context()));
        server.setExecutor(Thread::startVirtualThread);
        server.start();
    }

    private static Secret newToken() {
        byte[] random = new byte[32];
        new SecureRandom().nextBytes(random);
        return new Secret(HexFormat.of().formatHex(random));
    }

    String url() {
        return "https://127.0.0.1:" + server.getAddress().getPort();
    }

    String certificate() {
        return identity.pem();
    }

    Secret token() {
        return token;
    }

    /** What it throws drops the connection, so that half an answer cannot pass for a whole one. */
    private void handle(HttpExchange exchange) throws IOException {
        var call = new Call(exchange);
        try {
            admit(call);
        } catch (Refusal refusal) {
            call.refuse(refusal);
        } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
            if (call.isAnswered()) {
                throw new IOException(e);
            }
            call.refuse(Refusal.failed(e instanceof Failure failure ? failure.sentence() : "unexpected " + e));
        }
        exchange.close();
        reporter.debug(call.method() + " " + exchange.getRequestURI() + ": " + exchange.getResponseCode());
    }

    private void admit(Call call) throws IOException {
        if (!MessageDigest.isEqual(
                ("Bearer " + token.reveal()).getBytes(UTF_8),
                call.header("Authorization").getBytes(UTF_8))) {
            throw Refusal.unauthorized();
        } else if (!requests.tryAcquire()) {
            throw Refusal.busy();
        }
        try {
            api.answer(call);
        } finally {
            requests.release();
        }
    }

    @Override
    public void close() {
        closed.countDown();
        server.stop(0);
    }
}
