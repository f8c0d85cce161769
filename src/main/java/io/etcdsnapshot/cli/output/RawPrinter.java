package io.etcdsnapshot.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.Gaps;
import io.etcdsnapshot.kube.object.EncryptionConfig;
import io.etcdsnapshot.kube.object.Reading;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.kube.object.Undecodable;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import io.etcdsnapshot.text.YamlText;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/** Prints keys and values as {@code etcdctl get} does. A value that an API server stored is shown as its object. */
public final class RawPrinter {
    private final Screen screen;
    private final ClusterState state;
    private final ObjectPrinter.Shown shown;
    private final Gaps gaps;
    private boolean masked;

    public RawPrinter(Screen screen, ClusterState state, ObjectPrinter.Shown shown, Gaps gaps) {
        this.screen = screen;
        this.state = state;
        this.shown = shown;
        this.gaps = gaps;
    }

    public void print(List<Entry> entries, OutputFormat format) {
        switch (format) {
            case NAME -> entries.forEach(entry -> screen.line(entry.key().toString()));
            case TABLE, WIDE -> entries.forEach(this::plain);
            case JSON, YAML -> {
                ObjectNode frame =
                        Json.object().put("revision", state.snapshot().head().revision());
                frame.putArray("items");
                var list = new LongList(screen, format, frame, "items");
                entries.forEach(entry -> list.add(tree(entry)));
                list.end();
            }
        }
    }

    /** The value's bytes and nothing else. Those that cannot be decrypted are printed as they are stored. */
    public void printBytes(Entry entry) {
        if (!shown.secrets() && state.mayBeASecret(entry)) {
            throw Failure.usage(entry.key() + " holds a Secret, whose bytes cannot be masked", "add --show-secrets");
        }
        byte[] value = plainOrStored(entry);
        if (screen.isTerminal()) {
            new String(value, UTF_8).lines().forEach(screen::line);
        } else {
            screen.write(out -> out.write(value));
        }
    }

    private byte[] plainOrStored(Entry entry) {
        try {
            return EncryptionConfig.Mark.isOn(entry) ? state.decrypted(entry) : entry.value(Integer.MAX_VALUE);
        } catch (Undecodable e) {
            var _ = gaps.note(new Reading.Unreadable(entry.key(), e.reason(), Causes.message(e)));
            return entry.value(Integer.MAX_VALUE);
        }
    }

    public boolean hasMaskedSecrets() {
        return masked;
    }

    private void plain(Entry entry) {
        screen.line(entry.key().toString());
        if (state.mustBeDecoded(entry)) {
            screen.print(object(entry).map(YamlText::of).orElse("<cannot be read>\n"));
        } else if (screen.isTerminal()) {
            new String(entry.value(Integer.MAX_VALUE), UTF_8).lines().forEach(screen::line);
        } else {
            screen.write(entry::writeValueTo);
            screen.print("\n");
        }
    }

    private JsonNode tree(Entry entry) {
        ObjectNode item = Json.object().put("revision", entry.revision()).put("size", entry.size());
        put(item, "key", entry.key().bytes());
        if (state.mustBeDecoded(entry)) {
            item.set("object", object(entry).orElse(null));
        } else {
            put(item, "value", entry.value(Integer.MAX_VALUE));
        }
        return item;
    }

    private Optional<ObjectNode> object(Entry entry) {
        Optional<StoredObject> object = gaps.note(state.read(entry));
        masked |= !shown.secrets() && object.filter(StoredObject::isSecret).isPresent();
        return object.map(shown::formOf);
    }

    /** JSON has no place for bytes that are not text. */
    private static void put(ObjectNode item, String name, byte[] bytes) {
        Text.ofUtf8(bytes)
                .ifPresentOrElse(
                        text -> item.put(name, text),
                        () -> item.put(name + "Base64", Base64.getEncoder().encodeToString(bytes)));
    }
}
