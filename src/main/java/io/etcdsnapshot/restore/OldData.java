package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.WriteAheadLog;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.read.Opener;
import io.etcdsnapshot.snapshot.Member;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a restore has replaced, as something to restore in its turn.
 *
 * @param place where it lies now
 */
record OldData(RestoreProgress note, Path work, EtcdDataDir place) {
    /** Empty if there was no database of etcd's. */
    static Optional<OldData> of(RestoreProgress note, Path work) {
        try {
            Optional<Path> directory = switch (note.kind()) {
                case MEMBER -> Optional.of(work);
                case RESET ->
                    note.state().oldData().isEmpty()
                            ? Reset.oldDataOf(note)
                            : note.state().oldData().stream()
                                    .filter(Path::isAbsolute)
                                    .findFirst();
                case REJOIN, SQLITE -> Optional.of(work.resolve("etcd"));
            };
            return directory
                    .map(old -> new EtcdDataDir(
                            old,
                            Optional.of(old.resolve("wal")).filter(_ -> Files.notExists(old.resolve("member/wal")))))
                    .filter(old -> Files.exists(old.database()))
                    .map(old -> new OldData(note, work, old));
        } catch (IOException e) {
            throw Failure.cannot("read", work, e);
        }
    }

    /** The name that this node's member had. */
    Optional<String> self(List<Member> members) {
        long id = logOf(place).member();
        return members.stream()
                .filter(member -> member.id() == id)
                .map(InitialCluster::nameOf)
                .findFirst();
    }

    /** With every write that it had taken. */
    OpenSnapshot open(Opener opener, Distro distro, Path directory) {

        return opener.ofStoppedMember(
                place.database(), logOf(place), note.began(), note.roster().before(), tokenIn(work, distro), directory);
    }

    /** The restore that follows needs the token which opens the old data, and not the one that the server has now. */
    static Optional<KeyBundle> tokenIn(Path work, Distro distro) {
        return SmallFiles.readIfPresent(work.resolve(KeyBundle.TOKEN))
                .map(content -> new KeyBundle(distro.id(), new TreeMap<>(Map.of(KeyBundle.TOKEN, content)), ""));
    }

    static WriteAheadLog logOf(EtcdDataDir data) {
        try {
            return WriteAheadLog.beyond(data.database(), data.log());
        } catch (IOException e) {
            throw Failure.cannot("read", "the old data in " + data.member(), e);
        }
    }
}
