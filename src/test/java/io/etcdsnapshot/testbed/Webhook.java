package io.etcdsnapshot.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.etcdsnapshot.text.Json;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** An admission webhook on loopback that allows everything. */
public final class Webhook implements AutoCloseable {
    private final HttpsServer server;

    public Webhook(int port) {
        server = Programs.unchecked(
                () -> HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0));
        server.setHttpsConfigurator(new HttpsConfigurator(Programs.unchecked(Webhook::tls)));
        server.createContext("/", exchange -> {
            try (exchange) {
                ObjectNode review =
                        Json.object().put("apiVersion", "admission.k8s.io/v1").put("kind", "AdmissionReview");
                review.putObject("response")
                        .put("allowed", true)
                        .set(
                                "uid",
                                Json.parse(exchange.getRequestBody().readAllBytes())
                                        .at("/request/uid"));
                exchange.getResponseHeaders().set("Content-Type", "application/json");
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(Json.compact(review).getBytes(UTF_8));
            }
        });
        server.start();
    }

    private static SSLContext tls() throws Exception {
        Pki.Identity identity = Pki.SHARED.identity("/CN=webhook");
        Path store = Programs.newDirectory().resolve("keys.p12");
        Programs.run(
                        "openssl",
                        "pkcs12",
                        "-export",
                        "-in",
                        identity.certificate(),
                        "-inkey",
                        identity.key(),
                        "-passout",
                        "pass:test",
                        "-out",
                        store)
                .succeeded();
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(KeyStore.getInstance(store.toFile(), "test".toCharArray()), "test".toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        return tls;
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
