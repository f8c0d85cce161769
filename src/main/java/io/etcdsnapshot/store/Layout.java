package io.etcdsnapshot.store;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.snapshot.KeysFile;
import io.etcdsnapshot.snapshot.SnapshotName;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a store keeps what goes with its copies. In a directory a summary is written to one of two places and looked for in both, so
 * that a verdict holds when the directory is read from another machine.
 *
 * @param sidecars the folder of the extra metadata, in which a server looks for no snapshot
 * @param hidesSummaries whether new ones are hidden files among the copies, and do not lie in that folder
 * @param directory absent for a bucket
 */
public record Layout(String sidecars, boolean hidesSummaries, Optional<Path> directory) {
    public static final String SIDECARS_OF_A_SERVER = "../.metadata/";
    static final String METADATA = ".metadata";
    private static final String SIDECARS = METADATA + "/";
    private static final String MARKER = ".etcd-snapshot-store";

    public static final Layout BUCKET = new Layout(SIDECARS, false, Optional.empty());

    /** The snapshot directory of k3s or RKE2. */
    public static Layout ofServer(Path directory) {
        return new Layout(SIDECARS_OF_A_SERVER, false, Optional.of(directory));
    }

    /** That of any other node. */
    public static Layout ofNode(Path directory) {
        return new Layout(SIDECARS_OF_A_SERVER, true, Optional.of(directory));
    }

    /** One that no server reads, so that nothing outside it is any business of ours. */
    public static Layout apart(Path directory) {
        return new Layout(SIDECARS, true, Optional.of(directory));
    }

    Layout within(String subfolder) {
        return directory.map(path -> apart(path.resolve(subfolder))).orElse(this);
    }

    /** Of a folder that anyone may have filled, a server included. */
    Layout foundAt(String subfolder) {
        return directory.map(path -> ofNode(path.resolve(subfolder))).orElse(this);
    }

    String metadata(SnapshotName name) {
        return sidecars + name;
    }

    String keys(SnapshotName name) {
        return (directory.isPresent() ? "." : sidecars) + name + KeysFile.SUFFIX;
    }

    String marker() {
        return (directory.isPresent() ? "" : sidecars) + MARKER;
    }

    /** How the paths of the results of checks start: among the sidecars, and in a directory also among the copies. */
    List<String> checkResults() {
        String owner = sidecars.equals(SIDECARS_OF_A_SERVER)
                ? directoryName().map("."::concat).orElse("")
                : "";
        return Stream.concat(Stream.of(sidecars + owner), directory.stream().map(_ -> ""))
                .map(place -> place + ".check-")
                .toList();
    }

    /** How the paths of the {@link ClusterNotes} start. */
    String clusterNotes() {
        return (directory.isPresent() ? "" : sidecars) + ".cluster-";
    }

    /** Stands for a cluster's label in a file's name. */
    static String subjectOf(String cluster) {
        return Digests.shortSha256(cluster, 12);
    }

    String summaryAmongSidecars(SnapshotName name) {
        return sidecars + name + SummaryJson.SUFFIX;
    }

    String hiddenSummary(SnapshotName name) {
        return "." + name + SummaryJson.SUFFIX;
    }

    /** Where it may lie, the usual place first. */
    public List<String> summaries(SnapshotName name) {
        List<String> both = List.of(summaryAmongSidecars(name), hiddenSummary(name));
        return hidesSummaries ? both.reversed() : both.subList(0, directory.isPresent() ? 2 : 1);
    }

    /** A machine that is no server may have the directory of one mounted. */
    boolean isNamedAsAServers() {
        return directory.filter(path -> path.endsWith("db/snapshots")).isPresent();
    }

    /** Neighbouring directories share their sidecars' folder, so each summary there names its own. */
    Optional<String> directoryName() {
        return directory.map(path -> String.valueOf(path.getFileName()));
    }
}
