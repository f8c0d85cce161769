package io.etcdsnapshot.store.local;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.etcdsnapshot.base.Reporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;

/** The token hash that releases 1 and 2 noted in an extended attribute. A file of release 1 has no summary to tell it. */
final class TokenMark {
    private static final String ATTRIBUTE = "user:etcd-snapshot.token-hash";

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
