package io.etcdsnapshot.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.text.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Sends many objects, as a list or as the start of a watch, with no more than a batch of them in memory. */
record ListAnswer(RequestedObjects objects, String namespace, Form form, Call call, Allowance allowance) {
    /** Room for a page of kubectl's 500 objects. It asks for only five pages a second, so shorter ones would slow it. */
    private static final int BATCH_BYTES = 4_000_000;

    /** Even if a selector takes none of them, a page ends here, so that the work ends soon after its client has left. */
    private static final int MOST_READ_FOR_A_PAGE = 5000;

    /** Only a write shows that a watch's client has left. */
    private static final Duration PULSE = Duration.ofSeconds(2);

    void list() throws IOException {
        if (call.parameter("resourceVersionMatch").equals("Exact")
                && !call.parameter("resourceVersion").equals(objects.revision())) {
            throw Refusal.gone("this snapshot has only revision " + objects.revision());
        }
        // A client that takes any resourceVersion gets all at once from a real server too.
        long limit = isRanked() || call.parameter("resourceVersion").equals("0") ? 0 : call.count("limit");
        String frame = Json.compact(form.frame());
        try (var batches = new Batches(keys(position()), UnaryOperator.identity(), ',')) {
            batches.add(frame.substring(0, frame.length() - 1) + ",\"" + form.items() + "\":[");
            OutputStream out = limit == 0 ? batches.sendAll() : batches.sendOne(limit);
            ObjectNode metadata = Json.object().put("resourceVersion", objects.revision());
            if (batches.keys.hasNext()) {
                metadata.put("continue", Base64.getUrlEncoder().encodeToString(batches.lastPath.getBytes(UTF_8)));
            }
            out.write(("],\"metadata\":" + Json.compact(metadata) + "}\n").getBytes(UTF_8));
        }
    }

    /** Nothing changes in a snapshot, so after its objects a watch only stays open. */
    void watch(CountDownLatch closed) throws IOException {
        long seconds = call.count("timeoutSeconds");
        boolean marksTheEnd = call.isOn("sendInitialEvents");
        boolean fromScratch = call.parameter("sendInitialEvents").isEmpty()
                && call.parameter("resourceVersion").matches("0?");
        Iterator<ObjectKey> keys = marksTheEnd || fromScratch ? keys("") : Collections.emptyIterator();
        OutputStream out;
        try (var batches = new Batches(keys, item -> event("ADDED", form.alone(item)), '\n')) {
            out = batches.sendAll();
        }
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

    /** The items as text. Warnings are headers, so none can be sent before all that will be sent have been read. */
    private final class Batches implements AutoCloseable {
        private final Iterator<ObjectKey> keys;
        private final UnaryOperator<JsonNode> wrap;
        private final char separator;
        private final ByteArrayOutputStream batch = allowance.takeBuffer();
        private String lastPath = "";
        private long items;

        Batches(Iterator<ObjectKey> keys, UnaryOperator<JsonNode> wrap, char separator) {
            this.keys = keys;
            this.wrap = wrap;
            this.separator = separator;
        }

        void add(String text) {
            batch.writeBytes(text.getBytes(UTF_8));
        }

        OutputStream sendOne(long limit) throws IOException {
            fill(limit);
            return flushTo(call.stream());
        }

        /** Whatever follows the first batch is read twice: once for its warnings, and once to be sent. */
        OutputStream sendAll() throws IOException {
            fill(Long.MAX_VALUE);
            if (keys.hasNext()) {
                objects.keys(namespace, isRanked() ? "" : lastPath)
                        .forEach(key -> allowance.inTurn(() -> objects.item(key)));
            }
            OutputStream out = flushTo(call.stream());
            while (keys.hasNext()) {
                fill(Long.MAX_VALUE);
                var _ = flushTo(out);
            }
            return out;
        }

        private void fill(long limit) {
            for (int read = 0;
                    keys.hasNext() && items < limit && batch.size() < BATCH_BYTES && read < MOST_READ_FOR_A_PAGE;
                    read++) {
                ObjectKey key = keys.next();
                allowance
                        .inTurn(() -> objects.item(key).map(wrap).map(Json::compact))
                        .ifPresent(item -> add(items++ == 0 ? item : separator + item));
                lastPath = key.path();
            }
        }

        private OutputStream flushTo(OutputStream out) throws IOException {
            batch.writeTo(out);
            batch.reset();
            return out;
        }

        @Override
        public void close() {
            allowance.giveBack(batch);
        }
    }
}
