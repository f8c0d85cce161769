package io.etcdsnapshot.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import io.etcdsnapshot.text.GoValues;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLDecoder;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One request, and the way to answer it. */
final class Call {
    private static final int LARGEST_BODY = 64 << 10;

    /** A client gives up on a long row of headers. */
    private static final int MOST_WARNINGS = 20;

    private static final int LONGEST_WARNING = 1000;

    private final HttpExchange exchange;
    private final Set<String> warnings = new LinkedHashSet<>();
    private long furtherWarnings;

    Call(HttpExchange exchange) {
        this.exchange = exchange;
    }

    String method() {
        return exchange.getRequestMethod();
    }

    /** Its segments. */
    List<String> path() {
        return Stream.of(requireNonNullElse(exchange.getRequestURI().getPath(), "")
                        .split("/"))
                .filter(not(String::isEmpty))
                .toList();
    }

    /** Empty if it is not given. */
    String parameter(String name) {
        return Stream.of(requireNonNullElse(exchange.getRequestURI().getRawQuery(), "")
                        .split("&"))
                .filter(pair -> pair.startsWith(name + "="))
                .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
                .findFirst()
                .orElse("");
    }

    boolean isOn(String name) {
        return GoValues.bool(parameter(name)).orElse(false);
    }

    /** Zero if it is not given. */
    long count(String name) {
        String text = parameter(name);
        if (!text.matches("\\d{0,18}")) {
            throw Refusal.badRequest(name + " must be a whole number");
        }
        return text.isEmpty() ? 0 : Long.parseLong(text);
    }

    /** Empty if it is not given. */
    String header(String name) {
        return String.join(",", exchange.getRequestHeaders().getOrDefault(name, List.of()));
    }

    byte[] body() throws IOException {
        byte[] body = exchange.getRequestBody().readNBytes(LARGEST_BODY + 1);
        if (body.length > LARGEST_BODY) {
            throw Refusal.tooLarge();
        }
        return body;
    }

    /** It is lost once the answer has begun. */
    void warn(String text) {
        if (warnings.size() < MOST_WARNINGS) {
            warnings.add(text);
        } else if (!warnings.contains(text)) {
            furtherWarnings++;
        }
    }

    boolean isAnswered() {
        return exchange.getResponseCode() > 0;
    }

    void answer(int code, JsonNode tree) throws IOException {
        byte[] body = (Json.compact(tree) + "\n").getBytes(UTF_8);
        if (method().equals("HEAD")) {
            sendHeaders(code, -1);
        } else {
            sendHeaders(code, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    void answerAs(String type, JsonNode tree) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", type);
        answer(200, tree);
    }

    void refuse(Refusal refusal) throws IOException {
        if (refusal.code() == 429) {
            exchange.getResponseHeaders().add("Retry-After", "1");
        }
        answer(refusal.code(), refusal.status());
    }

    /** Begins an answer whose length is not known. */
    OutputStream stream() throws IOException {
        sendHeaders(200, 0);
        return exchange.getResponseBody();
    }

    private void sendHeaders(int code, long length) throws IOException {
        Headers headers = exchange.getResponseHeaders();
        headers.putIfAbsent("Content-type", List.of("application/json"));
        headers.add("Cache-Control", "no-store");
        warnings.forEach(text -> headers.add("Warning", warning(text)));
        if (furtherWarnings > 0) {
            headers.add(
                    "Warning", warning("the same or the like holds for " + Text.count(furtherWarnings, "more object")));
        }
        exchange.sendResponseHeaders(code, length);
    }

    /** The JDK would cut each character down to one byte, which can make a line break of it. */
    private static String warning(String text) {
        String ascii = text.chars()
                .limit(LONGEST_WARNING)
                .mapToObj(c -> c >= ' ' && c <= '~' ? Character.toString(c) : Text.spelledOut((char) c))
                .collect(joining());
        return "299 - \"" + ascii.replace("\\", "\\\\").replace("\"", "\\\"") + "\"";
    }
}
