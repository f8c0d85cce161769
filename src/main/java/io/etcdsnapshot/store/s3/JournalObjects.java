package io.etcdsnapshot.store.s3;

import static java.util.stream.Collectors.toMap;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.RemoteStore;
import io.etcdsnapshot.store.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import software.amazon.awssdk.services.s3.model.ObjectVersion;
import software.amazon.awssdk.services.s3.model.S3Object;

/** The journal in a store that is a bucket. */
final class JournalObjects implements JournalFolder {
    private final Supplier<Connection> connection;
    private final RemoteStore bases;
    private final boolean withHidden;

    /** Of each name that was listed with the hidden ones, its first: we never change a file, so any later one is not ours. */
    private final Map<String, ObjectVersion> versions = new ConcurrentHashMap<>();

    JournalObjects(Supplier<Connection> connection, S3Store bases, boolean withHidden) {
        this.connection = connection;
        this.bases = withHidden ? bases.withHidden() : bases;
        this.withHidden = withHidden;
    }

    private Folder folder(String subfolder) {
        return new Folder(connection.get(), NAME + "/" + within(subfolder));
    }

    private static String within(String subfolder) {
        return subfolder.isEmpty() ? "" : subfolder + "/";
    }

    @Override
    public StoreId id() {
        return bases.id();
    }

    @Override
    public String location(String path) {
        return connection.get().settings().bucket().locationPrefix() + NAME + "/" + path;
    }

    @Override
    public boolean isOnDisk() {
        return false;
    }

    @Override
    public Map<String, Long> list(String subfolder) {
        if (!withHidden) {
            return folder(subfolder).list("").stream().collect(toMap(Folder::nameOf, S3Object::size));
        }
        var sizes = new HashMap<String, Long>();
        for (ObjectVersion newestFirst : folder(subfolder).versions("")) {
            String name = Folder.nameIn(newestFirst.key());
            versions.put(within(subfolder) + name, newestFirst);
            sizes.put(name, newestFirst.size());
        }
        return sizes;
    }

    @Override
    public Optional<byte[]> read(String path, int limit) {
        Folder folder =
                Optional.ofNullable(versions.get(path)).map(folder("")::at).orElse(folder(""));
        return folder.content(path, limit);
    }

    @Override
    public void put(String path, byte[] content) {
        folder("").put(path, "application/octet-stream", content, Origin.UNKNOWN);
    }

    @Override
    public void remove(String path) {
        var _ = folder("").delete(path);
    }

    @Override
    public void removeSubfolder(String subfolder) {
        var _ = Task.map(List.copyOf(list(subfolder).keySet()), bases.parallelism(), folder(subfolder)::delete);
    }

    @Override
    public Store bases() {
        return bases;
    }

    @Override
    public void tryAgain() {
        connection.get().tryAgain();
    }
}
