package io.etcdsnapshot.store.local;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.Layout;
import io.etcdsnapshot.store.StoreSite;
import io.etcdsnapshot.store.blob.BlobFolder;
import io.etcdsnapshot.store.directory.DirectoryBlobs;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Optional;

/** The journal on the node's own disk, whose writer also works on the files themselves. */
public final class JournalDirectory extends JournalFolder {
    /** The journal looks after the room on its own disk, and may use the last of it to seal what it has. */
    private static final Headroom NO_RESERVE = new Headroom(Optional.of(0L));

    private final DirectoryBlobs directory;
    private final LocalStore bases;

    public JournalDirectory(Path path, String node, Clock clock, Reporter reporter) {
        this(
                new DirectoryBlobs(path, path.toString(), true, NO_RESERVE, node, clock),
                new LocalStore(
                        StoreId.LOCAL,
                        new SnapshotDir(path.resolve(BASES), path.resolve(BASES).toString(), true),
                        Layout::apart,
                        NO_RESERVE,
                        node,
                        clock,
                        reporter),
                clock,
                reporter);
    }

    private JournalDirectory(DirectoryBlobs directory, LocalStore bases, Clock clock, Reporter reporter) {
        super(
                new StoreSite(
                        StoreId.LOCAL,
                        BlobFolder.direct(directory),
                        Layout.apart(directory.root()),
                        directory.node(),
                        clock,
                        reporter),
                bases);
        this.directory = directory;
        this.bases = bases;
    }

    public Path path(String path) {
        return directory.file(path);
    }

    public void create() {
        directory.createFolder(directory.root());
    }

    @Override
    public LocalStore bases() {
        return bases;
    }
}
