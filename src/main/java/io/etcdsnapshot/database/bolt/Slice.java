package io.etcdsnapshot.database.bolt;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.zip.Checksum;

/** A value, or part of one, left where it lies in the file. It can be of any size without taking memory. */
public record Slice(Window window, long offset, long length) {
    /** A value that is in no file yet. */
    public static Slice of(byte[] bytes) {
        return new Slice(Window.over(bytes), 0, bytes.length);
    }

    public long end() {
        return offset + length;
    }

    public Slice part(long from, long count) {
        return new Slice(window, offset + from, count);
    }

    /** Whether it is safe to ask for its {@link #bytes}. */
    public boolean isSmall() {
        return length <= Window.SIZE;
    }

    public byte[] bytes() throws IOException {
        return window.bytes(offset, Math.toIntExact(length));
    }

    public byte[] start(int most) throws IOException {
        return part(0, Math.min(most, length)).bytes();
    }

    /** A missing node if it is not small, or not JSON that can be read. */
    public JsonNode json() throws IOException {
        return isSmall() ? Json.parse(bytes()) : MissingNode.getInstance();
    }

    public boolean startsWith(byte[] prefix) throws IOException {
        return length >= prefix.length && Arrays.equals(window.bytes(offset, prefix.length), prefix);
    }

    /** It is asked of every key, so it looks at one byte first. */
    public boolean endsWith(byte[] suffix) throws IOException {
        return length >= suffix.length
                && window.u8(end() - 1) == suffix[suffix.length - 1]
                && part(length - suffix.length, suffix.length).startsWith(suffix);
    }

    /** The other must be seen through another window. */
    public boolean hasSameBytesAs(Slice other) throws IOException {
        boolean same = length == other.length;
        for (long done = 0; same && done < length; done += Window.SIZE) {
            int count = (int) Math.min(Window.SIZE, length - done);
            same = window.view(offset + done, count).equals(other.window.view(other.offset + done, count));
        }
        return same;
    }

    public void addTo(Checksum checksum) throws IOException {
        for (long at = offset; at < end(); at += Window.SIZE) {
            checksum.update(window.view(at, (int) Math.min(Window.SIZE, end() - at)));
        }
    }

    public void writeTo(OutputStream out) throws IOException {
        for (long at = offset; at < end(); at += Window.SIZE) {
            out.write(window.bytes(at, (int) Math.min(Window.SIZE, end() - at)));
        }
    }
}
