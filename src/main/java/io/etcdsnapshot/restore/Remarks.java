package io.etcdsnapshot.restore;

import io.etcdsnapshot.distribution.KubeadmManifest;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.snapshot.Member;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks over a member's restore for what the operator may not expect. */
final class Remarks {
    /** etcd makes two files of 64 MB as it starts. */
    private static final long ROOM_FOR_LOGS = 128_000_000;

    static List<Remark> on(
            InitialCluster initialCluster,
            List<Member> stored,
            MemberState present,
            EtcdDataDir site,
            RestoreNode target) {
        return Stream.concat(onMembers(initialCluster, stored, present).stream(), onPlaces(site, target).stream())
                .toList();
    }

    private static List<Remark> onMembers(InitialCluster members, List<Member> stored, MemberState present) {
        var remarks = new ArrayList<Remark>();
        List<String> leftOut = members.lacking(
                Stream.concat(stored.stream(), present.members().stream()).toList());
        List<String> nameless = stored.stream()
                .filter(member -> member.name().isEmpty())
                .map(InitialCluster::nameOf)
                .filter(name -> members.peerUrls().containsKey(name))
                .toList();
        if (!nameless.isEmpty()) {
            remarks.add(new Remark.Nameless(nameless));
        }
        if (!leftOut.isEmpty()) {
            remarks.add(new Remark.LeftOut(leftOut));
        }
        members.peerUrls().values().stream()
                .flatMap(List::stream)
                .filter(url -> url.contains("//localhost:"))
                .limit(1)
                .forEach(url -> remarks.add(new Remark.LocalPeerUrl(url)));
        return remarks;
    }

    private static List<Remark> onPlaces(EtcdDataDir site, RestoreNode target) {
        var remarks = new ArrayList<Remark>();
        Path logDisk = Trees.nearest(site.walDir().orElse(site.dataDir()));
        if (!new Headroom(Optional.of(0L)).allows(logDisk, ROOM_FOR_LOGS)) {
            remarks.add(new Remark.LittleRoom(logDisk, logDisk.toFile().getUsableSpace()));
        }
        Path usualLog = site.member().resolve("wal");
        site.walDir()
                .filter(_ -> Files.exists(usualLog))
                .ifPresent(wal -> remarks.add(new Remark.LogMoves(usualLog, wal)));
        if (Files.notExists(site.member())) {
            remarks.add(new Remark.NoData(site.dataDir()));
        }
        if (Files.notExists(site.dataDir()) && target.pod().isEmpty()) {
            remarks.add(new Remark.NoOldOwner(site.dataDir()));
        }
        target.manifest()
                .filter(_ -> target.pod().isEmpty())
                .flatMap(KubeadmManifest::dataDir)
                .map(Remark.NotThePodsData::new)
                .ifPresent(remarks::add);
        return remarks;
    }

    private Remarks() {}
}
