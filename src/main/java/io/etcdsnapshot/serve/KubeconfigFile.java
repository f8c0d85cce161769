package io.etcdsnapshot.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;

/** The kubeconfig of one server, for as long as that runs. It holds the token. */
public record KubeconfigFile(Path path, String context, Secret token) implements AutoCloseable {
    /** It is removed at the end, so it must never take the place of someone's own. */
    public static void requireFree(Path path) {
        if (Files.exists(path, NOFOLLOW_LINKS)) {
            throw Failure.usage(
                    path + " already exists", "name a new file, or remove that one if an earlier serve has left it");
        } else if (!Files.isDirectory(Trees.parent(path))) {
            throw Failure.usage("there is no directory " + Trees.parent(path), "name a file in one that exists");
        }
    }

    public static KubeconfigFile write(Path path, LoopbackServer server, Instant moment) {
        String context = "as-of-" + moment.truncatedTo(ChronoUnit.SECONDS);
        String text = """
                apiVersion: v1
                kind: Config
                current-context: "%1$s"
                contexts:
                - name: "%1$s"
                  context: {cluster: "%1$s", user: read-only}
                clusters:
                - name: "%1$s"
                  cluster:
                    server: %2$s
                    certificate-authority-data: %3$s
                users:
                - name: read-only
                  user: {token: "%4$s"}
                """.formatted(
                        context,
                        server.url(),
                        Base64.getEncoder().encodeToString(server.certificate().getBytes(UTF_8)),
                        server.token().reveal());
        try {
            PrivateFiles.createWhole(path, text.getBytes(UTF_8));
        } catch (IOException e) {
            throw Failure.cannot("write", path, e);
        }
        return new KubeconfigFile(path, context, server.token());
    }

    /** kubectl may have rewritten it, which does no harm. One that lacks our token, or has gained a server, is no longer ours. */
    @Override
    public void close() {
        try {
            String text = SmallFiles.text(path).orElse("");
            if (text.contains(token.reveal()) && text.indexOf("server:") == text.lastIndexOf("server:")) {
                Files.deleteIfExists(path);
            }
        } catch (IOException e) {
            throw Failure.cannot("remove", path, e);
        }
    }
}
