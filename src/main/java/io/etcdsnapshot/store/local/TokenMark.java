package io.etcdsnapshot.store.local;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.etcdsnapshot.base.Reporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * A snapshot's token hash, in an extended attribute. It is only a short cut: where the file system has none, or a
 * copy has lost it, the hash is found by searching the snapshot.
 */
final class TokenMark {
    private static final String ATTRIBUTE = "user:etcd-snapshot.token-hash";

    static void write(Path file, String tokenHash, Reporter reporter) {
        try {
            Files.setAttribute(file, ATTRIBUTE, tokenHash.getBytes(US_ASCII));
        } catch (IOException | UnsupportedOperationException e) {
            reporter.debug("Going on without a token mark: " + e);
        }
    }

    static String read(Path file, Reporter reporter) {
        try {
            String mark =
                    Files.getAttribute(file, ATTRIBUTE) instanceof byte[] bytes ? new String(bytes, US_ASCII) : "";
            return mark.chars().allMatch(HexFormat::isHexDigit) ? mark : "";
        } catch (IOException | UnsupportedOperationException | IllegalArgumentException e) {
            reporter.debug("Going on without the token mark of " + file + ": " + e);
            return "";
        }
    }

    private TokenMark() {}
}
