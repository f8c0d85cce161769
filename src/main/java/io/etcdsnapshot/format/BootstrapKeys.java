package io.etcdsnapshot.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.etcdsnapshot.snapshot.TokenHash;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds the token hashes inside a snapshot as it passes. A server keeps its encrypted certificates under the etcd
 * key {@code /bootstrap/<token hash>}, so this works on any snapshot, whoever took it.
 */
public final class BootstrapKeys extends OutputStream {
    /** The key as etcd stores it: protobuf field 1, 23 bytes long. */
    private static final String PREFIX = "\n\027/bootstrap/";

    private static final int LENGTH = PREFIX.length() + TokenHash.LENGTH;

    private final OutputStream next;
    private final Set<String> hashes = new TreeSet<>();
    private String carried = "";

    public BootstrapKeys(OutputStream next) {
        this.next = next;
    }

    @Override
    public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        // As Latin-1 text, the bytes can be searched by the JVM's vectorised indexOf.
        String text = new String(bytes, offset, length, ISO_8859_1);
        String seam = carried + text.substring(0, Math.min(LENGTH, length));
        search(seam);
        search(text);
        String latest = length > LENGTH ? text : seam;
        carried = latest.substring(Math.max(0, latest.length() - LENGTH));
        next.write(bytes, offset, length);
    }

    private void search(String text) {
        // A line feed is common and the length byte is rare, so the search starts at the second.
        String rare = PREFIX.substring(1);
        for (int at = text.indexOf(rare, 1) - 1;
                at >= 0 && at + LENGTH <= text.length();
                at = text.indexOf(rare, at + 2) - 1) {
            String hash = text.substring(at + PREFIX.length(), at + LENGTH);
            if (text.startsWith(PREFIX, at) && hash.chars().allMatch(HexFormat::isHexDigit)) {
                hashes.add(hash);
            }
        }
    }

    public Set<String> tokenHashes() {
        return Set.copyOf(hashes);
    }
}
