package io.etcdsnapshot.kube;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.delayedExecutor;

import io.etcdsnapshot.base.CircuitBreaker;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.text.Text;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** What fabric8's requests and retries lack. {@code Fabric8Test} tells when they no longer do. */
record Manners(String server, Duration limit, CircuitBreaker breaker) implements Interceptor {
    private static final int TOO_MANY_REQUESTS = 429;

    @Override
    public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
        // Its retries go on after we have given a request up, and a write must not land then.
        breaker.check();
        if (request.method().equals("PATCH") && builder instanceof HttpRequest.Builder patch) {
            patch.patch("application/merge-patch+json", request.bodyString());
        }
    }

    /** It reads the pause that a busy server asks for, and then keeps a much shorter one. */
    @Override
    public CompletableFuture<Boolean> afterFailure(BasicBuilder builder, HttpResponse<?> response, RequestTags tags) {
        String seconds = response.header("Retry-After");
        if (response.code() != TOO_MANY_REQUESTS || seconds == null || !seconds.matches("[1-9]\\d{0,8}")) {
            return completedFuture(false);
        }
        Duration pause = Duration.ofSeconds(Long.parseLong(seconds));
        if (pause.compareTo(limit) >= 0) {
            throw Failure.of("the API server at " + server + " is too busy to answer within " + Text.duration(limit)
                    + " (HTTP 429)");
        }
        return CompletableFuture.supplyAsync(
                () -> {
                    breaker.check();
                    return true;
                },
                delayedExecutor(pause.toSeconds(), TimeUnit.SECONDS));
    }
}
