package io.etcdsnapshot.testbed;

import java.util.List;
import java.util.function.ToIntFunction;

/** Stands in for a healthchecks service. */
public final class PingService implements AutoCloseable {
    private final HttpProxy server;

    public PingService() {
        this(_ -> 200);
    }

    public PingService(ToIntFunction<HttpProxy.Request> status) {
        server = new HttpProxy("", (request, _) -> HttpProxy.Reply.of(status.applyAsInt(request), "OK"));
    }

    public String url(String path) {
        return server.url() + path;
    }

    public List<HttpProxy.Request> requests() {
        return server.requests();
    }

    /** Each as it stood in the request's first line. */
    public List<String> pings() {
        return requests().stream().map(request -> request.uri().toString()).toList();
    }

    @Override
    public void close() {
        server.close();
    }
}
