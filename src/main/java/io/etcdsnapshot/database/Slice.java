package io.etcdsnapshot.database;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.Checksum;

/** A value, or part of one, left where it lies in the file. It can be of any size without taking memory. */
record Slice(Window window, long offset, long length) {
    long end() {
        return offset + length;
    }

    Slice part(long from, long count) {
        return new Slice(window, offset + from, count);
    }

    /** Whether it is safe to ask for its {@link #bytes}. */
    boolean isSmall() {
        return length <= Window.SIZE;
    }

    byte[] bytes() throws IOException {
        return window.bytes(offset, Math.toIntExact(length));
    }

    /** A missing node if it is not small, or not JSON that can be read. */
    JsonNode json() throws IOException {
        return isSmall() ? Json.parse(bytes()) : MissingNode.getInstance();
    }

    boolean startsWith(byte[] prefix) throws IOException {
        return length >= prefix.length && Arrays.equals(window.bytes(offset, prefix.length), prefix);
    }

    void addTo(Checksum checksum) throws IOException {
        for (long at = offset; at < end(); at += Window.SIZE) {
            checksum.update(window.view(at, (int) Math.min(Window.SIZE, end() - at)));
        }
    }
}
