package io.etcdsnapshot.restore;

import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.distribution.MemberTarget;
import io.etcdsnapshot.distribution.ServerTarget;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What does not stop a restore, but what the operator may not expect of it. */
final class Remarks {
    static List<String> onRevision(long after, long bump, long highestKnown) {
        if (after < highestKnown) {
            return List.of("The revision goes back from " + highestKnown + " to " + after
                    + ", so restart every client of etcd, or they will miss changes.");
        }
        return bump == 0
                ? List.of("The revision is not raised, so restart every client of etcd, or they may miss changes.")
                : List.of();
    }

    static List<String> onMembers(InitialCluster members, List<Member> stored, MemberState present) {
        var remarks = new ArrayList<String>();
        List<String> leftOut = members.lacking(
                Stream.concat(stored.stream(), present.members().stream()).toList());
        List<String> nameless = stored.stream()
                .filter(member -> member.name().isEmpty())
                .map(InitialCluster::nameOf)
                .filter(name -> members.peerUrls().containsKey(name))
                .toList();
        if (!nameless.isEmpty()) {
            remarks.add(
                    "The snapshot has only an address for " + String.join(", ", nameless)
                            + ", as is usual for members that joined later. If one of them never ran, list the real members with --initial-cluster.");
        }
        if (!leftOut.isEmpty()) {
            remarks.add("Left out of the new cluster: " + String.join(", ", leftOut)
                    + ". Stop each, and add it later as a new member, with no data.");
        }
        members.peerUrls().values().stream()
                .flatMap(List::stream)
                .filter(url -> url.contains("//localhost:"))
                .limit(1)
                .forEach(url -> remarks.add("No other machine can join a member at " + url
                        + ". --initial-cluster gives it another address."));
        return remarks;
    }

    static List<String> onPlaces(EtcdDataDir site, MemberTarget target, boolean isNewNode) {
        var remarks = new ArrayList<String>();
        Path logDisk = Trees.nearest(site.walDir().orElse(site.dataDir()));
        if (!new Headroom(Optional.of(0L)).allows(logDisk, EtcdDataDir.ROOM_FOR_LOGS)) {
            remarks.add("Only " + Text.bytes(logDisk.toFile().getUsableSpace()) + " is free in " + logDisk
                    + ", and etcd's log takes 128 MB. Make room before you start it.");
        }
        Path usualLog = site.member().resolve("wal");
        site.walDir()
                .filter(_ -> Files.exists(usualLog))
                .ifPresent(wal -> remarks.add("etcd has kept its log in " + usualLog
                        + " so far. From now on it must run with --wal-dir " + wal + "."));
        if (Files.notExists(site.member()) && !isNewNode) {
            remarks.add("There is no etcd data in " + site.dataDir()
                    + " now. Make sure that it is the directory which etcd uses.");
        }
        if (Files.notExists(site.dataDir()) && !target.runsAsRoot()) {
            remarks.add(site.dataDir()
                    + " is new, and will belong to you. If etcd runs as another user, give it to that user.");
        }
        remarks.addAll(target.remarks());
        return remarks;
    }

    static List<String> onGoingBack(DatastoreKind old, Plan.Move move) {
        return old == move.to().kind()
                ? List.of()
                : List.of("The old data was in " + old
                        + ". To go back to that too, first take cluster-init out of the server's config.");
    }

    static List<String> onReset(ServerTarget target) {
        var remarks = new ArrayList<String>();
        if (!target.service().hasUnit()) {
            remarks.add(
                    "The service's own flags are unknown, so the reset goes by the config file alone. Put flags such as --node-ip there.");
        }
        if (target.server().sqlite().isPresent()) {
            remarks.add(
                    "If this is rolled back while cluster-init is set, k3s moves the old data to etcd by itself as it starts, and its revisions begin again.");
        }
        return remarks;
    }

    private Remarks() {}
}
