package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.kine.KineRevisions;
import io.etcdsnapshot.kine.SqliteFiles;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One change to the node's files, made while etcd is stopped. Whatever state a kill leaves it in, it can be done or undone. */
sealed interface Step
        permits Step.SetAside,
                Step.PutInPlace,
                Step.PutSqliteInPlace,
                Step.KeepCopy,
                AdoptBootstrap,
                PlaceKeys,
                ReplaceLog,
                Reset,
                SetSqliteAside {
    void apply() throws IOException;

    /** Deletes nothing: what is in the way is moved into the directory where the restore works. */
    void undo() throws IOException;

    /** Where etcd's old data is, if this step has moved any. */
    default Optional<Path> oldData() throws IOException {
        return Optional.empty();
    }

    /** The steps of a restore, in order. Only a server's restore runs the reset. */
    static List<Step> of(RestoreProgress note, Path work, Runnable reset) {
        Stream<Step> keys = note.keys().isEmpty() ? Stream.empty() : Stream.of(new PlaceKeys(note.keys(), work));
        return Stream.concat(keys, onData(note, work, reset).stream()).toList();
    }

    private static List<Step> onData(RestoreProgress note, Path work, Runnable reset) {
        EtcdDataDir site = note.site();
        return switch (note.kind()) {
            case MEMBER -> {
                var steps = new ArrayList<Step>(List.of(new SetAside(site.member(), work.resolve("member"))));
                site.walDir().ifPresent(wal -> steps.add(new ReplaceLog(wal, work)));
                steps.add(new PutInPlace(WorkDirectory.newMember(work), site, note.revision()));
                yield steps;
            }
            case RESET -> {
                List<Step> steps = keepingCredentials(note, work);
                // Some releases would copy its keys over the restored ones.
                if (note.onSqlite().hadFile()) {
                    steps.add(new SetSqliteAside(note.sqlite(), WorkDirectory.oldSqlite(work)));
                }
                steps.add(new Reset(note, work, reset));
                yield steps;
            }
            // The server would start on etcd's directory, whatever its config says.
            case SQLITE -> {
                List<Step> steps = keepingCredentials(note, work);
                steps.add(new SetAside(site.dataDir(), work.resolve("etcd")));
                steps.add(new SetSqliteAside(note.sqlite(), WorkDirectory.oldSqlite(work)));
                steps.add(new PutSqliteInPlace(work, note.sqlite(), note.revision()));
                steps.add(new AdoptBootstrap(note.onSqlite().bootstrap(), note.server(), work));
                yield steps;
            }
            case REJOIN -> List.of(new SetAside(site.dataDir(), work.resolve("etcd")));
        };
    }

    /** The snapshot's take their place, and the old data starts only with its own. */
    private static List<Step> keepingCredentials(RestoreProgress note, Path work) {
        var steps = new ArrayList<Step>();
        for (String name : List.of("tls", "cred", "token")) {
            steps.add(new KeepCopy(note.server().resolve(name), work.resolve(name)));
        }
        return steps;
    }

    /** Moves {@code from} to {@code to}, after it has moved whatever is there to {@code spare}, or a name like it. */
    static void displace(Path from, Path to, Path spare) throws IOException {
        if (Trees.exists(from)) {
            moveAway(to, spare);
            Trees.move(from, to);
        }
    }

    static void moveAway(Path path, Path spare) throws IOException {
        if (Trees.exists(path)) {
            Trees.move(path, free(spare));
        }
    }

    static Path free(Path wanted) throws IOException {
        Path free = wanted;
        for (int number = 2; Trees.exists(free); number++) {
            free = Path.of(wanted + "-" + number);
        }
        return free;
    }

    record SetAside(Path live, Path kept) implements Step {
        @Override
        public void apply() throws IOException {
            if (Trees.exists(live) && !Trees.exists(kept)) {
                Trees.move(live, kept);
            }
        }

        @Override
        public void undo() throws IOException {
            displace(kept, live, Path.of(kept + "-later"));
        }

        @Override
        public Optional<Path> oldData() throws IOException {
            return Trees.exists(kept) ? Optional.of(kept) : Optional.empty();
        }
    }

    /** After a kill, an etcd may have started on the empty directory. Its data is moved out of the way. */
    record PutInPlace(Path staged, EtcdDataDir site, long revision) implements Step {
        @Override
        public void apply() throws IOException {
            displace(staged, site.member(), Trees.parent(staged).resolveSibling("member-stray"));
            if (site.revision() < revision) {
                throw Failure.of("the data that was prepared in " + staged + " is gone");
            }
        }

        @Override
        public void undo() throws IOException {
            if (!Trees.exists(staged) && Trees.exists(site.member())) {
                Trees.move(site.member(), staged);
            }
        }
    }

    /** After a kill, a server may have started a new file. Undoing the step before this takes away whatever is there. */
    record PutSqliteInPlace(Path work, SqliteFiles live, long revision) implements Step {
        @Override
        public void apply() throws IOException {
            Path staged = WorkDirectory.newSqlite(work);
            if (Trees.exists(staged)) {
                SetSqliteAside.clear(live, work.resolve("sqlite-stray"));
                Trees.move(staged, live.database());
            }
            if (KineRevisions.of(live).restoredAt() != revision) {
                throw Failure.of("the data that was prepared in " + staged + " is gone");
            }
        }

        @Override
        public void undo() {}
    }

    record KeepCopy(Path live, Path kept) implements Step {
        /** Says that there was nothing to keep, so that an undo takes away what is there. */
        private Path none() {
            return Path.of(kept + ".none");
        }

        @Override
        public void apply() throws IOException {
            if (!Files.exists(live)) {
                PrivateFiles.replace(none(), new byte[0], "rw-------");
            } else if (!Trees.exists(kept) && !Trees.exists(none())) {
                Trees.copyWhole(live.toRealPath(), kept);
            }
        }

        @Override
        public void undo() throws IOException {
            if (Trees.exists(none())) {
                moveAway(live, Path.of(kept + "-later"));
                Files.delete(none());
            }
            displace(kept, Trees.real(live), Path.of(kept + "-later"));
        }
    }
}
