package io.etcdsnapshot.restore;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.snapshot.TokenHash;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Lets a server on SQLite start with the snapshot's certificates. It refuses to while a file on its disk is newer than the one in
 * its datastore, and writes any that is missing from there. The steps before this have kept a copy of all that it touches.
 *
 * @param wanted as the snapshot's bootstrap data has them
 */
record AdoptBootstrap(List<PlaceKeys.KeyFile> wanted, Path server, Path work) implements Step {
    /** Those that are on the disk with other content. */
    static List<Path> inTheWay(List<PlaceKeys.KeyFile> wanted, Path server) {
        List<Path> others = wanted.stream()
                .filter(file -> Files.exists(file.path())
                        && !file.equals(PlaceKeys.KeyFile.of(file.path(), SmallFiles.read(file.path()))))
                .map(PlaceKeys.KeyFile::path)
                .toList();
        // The server's cached certificate is signed by the authority that goes.
        Path cached = server.resolve("tls/dynamic-cert.json");
        return others.contains(server.resolve("tls/server-ca.crt")) && Files.exists(cached)
                ? Stream.concat(Stream.of(cached), others.stream()).toList()
                : others;
    }

    @Override
    public void apply() throws IOException {
        for (Path file : inTheWay(wanted, server)) {
            Files.delete(file);
            PrivateFiles.sync(Trees.parent(file));
        }
        Optional<Secret> token = SmallFiles.text(WorkDirectory.token(work)).map(Secret::new);
        if (token.isPresent() && lacks(server, token.get())) {
            PrivateFiles.replace(
                    Trees.real(server.resolve("token")), (token.get().reveal() + "\n").getBytes(UTF_8), "rw-------");
        }
    }

    /** With no token in its config, the server opens its bootstrap data with the one in its directory. */
    static boolean lacks(Path server, Secret token) {
        return !SmallFiles.text(server.resolve("token"))
                .map(Secret::new)
                .map(TokenHash::of)
                .equals(Optional.of(TokenHash.of(token)));
    }

    @Override
    public void undo() {}
}
