package io.etcdsnapshot.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Sends many objects, as a list or as the start of a watch, with no more than a batch of them in memory. */
record ListAnswer(RequestedObjects objects, String namespace, Form form, Call call) {
    private static final int BATCH_BYTES = 1 << 20;

    /** Room for kubectl's 500 objects. It asks for only five pages a second, so shorter ones would slow it. */
    private static final int PAGE_BYTES = 4 << 20;

    /** Even if a selector takes none of them, a page ends here, so that the work ends soon after its client has left. */
    private static final int MOST_READ_FOR_A_PAGE = 5000;

    /** Only a write shows that a watch's client has left. */
    private static final Duration PULSE = Duration.ofSeconds(2);

    /** Some items, already as text. */
    private record Batch(List<byte[]> items, String lastPath) {}

    void list() throws IOException {
        // A client that takes any resourceVersion gets all at once from a real server too.
        long limit = isRanked() || call.parameter("resourceVersion").equals("0") ? 0 : call.count("limit");
        Iterator<ObjectKey> keys = keys(position());
        ObjectNode metadata = Json.object().put("resourceVersion", objects.revision());
        Batch first = batch(keys, limit, UnaryOperator.identity());
        if (limit > 0 && keys.hasNext()) {
            metadata.put(
                    "continue",
                    Base64.getUrlEncoder().encodeToString(first.lastPath().getBytes(UTF_8)));
        }
        String frame = Json.compact(form.frame().set("metadata", metadata));
        OutputStream out = send(
                frame.substring(0, frame.length() - 1) + ",\"" + form.items() + "\":[",
                first,
                limit == 0 ? keys : Collections.emptyIterator(),
                UnaryOperator.identity(),
                ',');
        out.write("]}\n".getBytes(UTF_8));
    }

    /** Nothing changes in a snapshot, so after its objects a watch only stays open. */
    void watch(CountDownLatch closed) throws IOException {
        long seconds = call.count("timeoutSeconds");
        boolean marksTheEnd = call.isOn("sendInitialEvents");
        boolean fromScratch = call.parameter("sendInitialEvents").isEmpty()
                && call.parameter("resourceVersion").matches("0?");
        Iterator<ObjectKey> keys = marksTheEnd || fromScratch ? keys("") : Collections.emptyIterator();
        UnaryOperator<JsonNode> added = item -> event("ADDED", form.alone(item));
        OutputStream out = send("", batch(keys, 0, added), keys, added, '\n');
        if (marksTheEnd) {
            out.write(("\n" + Json.compact(event("BOOKMARK", endOfObjects()))).getBytes(UTF_8));
        }
        long pulses = seconds == 0 ? Long.MAX_VALUE : Math.ceilDiv(seconds, PULSE.toSeconds());
        do {
            out.write('\n');
            out.flush();
        } while (!isOverSoon(closed) && --pulses > 0);
    }

    private static boolean isOverSoon(CountDownLatch closed) {
        try {
            return closed.await(PULSE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            throw Interrupted.now();
        }
    }

    private static JsonNode event(String type, JsonNode object) {
        return Json.object().put("type", type).set("object", object);
    }

    private JsonNode endOfObjects() {
        ObjectNode mark = form instanceof Form.Rows
                ? form.frame()
                : Json.object()
                        .put("kind", objects.resource().kind().name())
                        .put("apiVersion", objects.resource().apiVersion());
        mark.putObject("metadata")
                .put("resourceVersion", objects.revision())
                .putObject("annotations")
                .put("k8s.io/initial-events-end", "true");
        return mark;
    }

    private String position() {
        try {
            return new String(Base64.getUrlDecoder().decode(call.parameter("continue")), UTF_8);
        } catch (IllegalArgumentException e) {
            throw Refusal.badRequest("the continue token is not one of ours");
        }
    }

    private boolean isRanked() {
        return form instanceof Form.Rows rows && rows.columns().isRanked();
    }

    private Iterator<ObjectKey> keys(String after) {
        Stream<ObjectKey> keys = objects.keys(namespace, after);
        return (form instanceof Form.Rows rows && isRanked()
                        ? keys.map(key -> Map.entry(objects.rank(key, rows.columns()), key))
                                .sorted(Map.Entry.comparingByKey())
                                .map(Map.Entry::getValue)
                        : keys)
                .iterator();
    }

    /** With a limit other than zero, it is a page. */
    private Batch batch(Iterator<ObjectKey> keys, long limit, UnaryOperator<JsonNode> wrap) {
        long mostItems = limit == 0 ? Long.MAX_VALUE : limit;
        long mostBytes = limit == 0 ? BATCH_BYTES : PAGE_BYTES;
        var items = new ArrayList<byte[]>();
        String lastPath = "";
        long size = 0;
        for (int read = 0;
                keys.hasNext() && items.size() < mostItems && size < mostBytes && read < MOST_READ_FOR_A_PAGE;
                read++) {
            ObjectKey key = keys.next();
            Optional<byte[]> item = objects.inTurn(() ->
                    objects.item(key).map(tree -> Json.compact(wrap.apply(tree)).getBytes(UTF_8)));
            item.ifPresent(items::add);
            size += item.map(bytes -> bytes.length).orElse(0);
            lastPath = key.path();
        }
        return new Batch(items, lastPath);
    }

    /** Warnings are headers. So whatever follows the first batch is read twice: once for those, and once to be sent. */
    private OutputStream send(
            String start, Batch first, Iterator<ObjectKey> rest, UnaryOperator<JsonNode> wrap, char separator)
            throws IOException {
        if (rest.hasNext()) {
            objects.keys(namespace, isRanked() ? "" : first.lastPath())
                    .forEach(key -> objects.inTurn(() -> objects.item(key)));
        }
        OutputStream out = call.stream();
        out.write(start.getBytes(UTF_8));
        boolean begun = false;
        for (Batch batch = first; ; batch = batch(rest, 0, wrap)) {
            for (byte[] item : batch.items()) {
                if (begun) {
                    out.write(separator);
                }
                out.write(item);
                begun = true;
            }
            if (!rest.hasNext()) {
                return out;
            }
        }
    }
}
