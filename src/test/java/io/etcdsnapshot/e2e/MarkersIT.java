package io.etcdsnapshot.e2e;

import static io.etcdsnapshot.testbed.StoresConfig.at;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.FuseShare;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.ThinLink;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A store knows its own place. */
class MarkersIT {
    private final NodeWithStores site = new NodeWithStores();
    private final Path marker = site.share.resolve(TestNode.MARKER);

    private Path unmount() throws IOException {
        Path away = Files.move(site.share, Programs.newDirectory().resolve("away"));
        Files.createDirectory(site.share);
        return away;
    }

    @Test
    void aMountPointWithNothingMountedGetsNoCopyUntilTheAdviceIsFollowed() throws IOException {
        Samples.names("on-demand-n1", 1)
                .forEach(old -> Programs.write(site.share.resolve(old), Samples.contentFor(old)));
        site.with(new StoresConfig().with("nas", site.inShare()));
        site.run("doctor").succeeded();
        site.run("verify").succeeded();
        assertThat(marker).doesNotExist();
        site.save();
        unmount();

        Result save = site.run("save").failed(3, "store nas", "lacks the marker", "mount the share");
        site.run("list").failed(3, "lacks the marker");
        assertThat(site.run("doctor").exited(1).out()).contains("lacks the marker");
        assertThat(site.share).isEmptyDirectory();

        Programs.run("sh", "-c", save.err().replaceFirst("(?s).*`(rm [^`]+)`.*", "$1"))
                .succeeded();
        assertThat(List.of(site.save() + ".zst")).isEqualTo(site.shared());
    }

    @Test
    void whatLiesUnderTheMountPointCanBeReadButIsNotTakenForTheShare() throws IOException {
        site.with(new StoresConfig().with("nas", site.inShare())).save();
        unmount();
        Programs.write(marker, "of another place");
        Samples.names("on-demand-n1", 2)
                .forEach(old -> Programs.write(site.share.resolve(old), Samples.contentFor(old)));

        site.run("list").succeeded().said("has another marker");
        site.run("prune", "--store", "nas", "--keep-last", "1").failed(1, "has another marker");
        site.run("save").failed(3, "has another marker");

        assertThat(site.shared()).hasSize(2);
    }

    @Test
    void aMarkerThatAScriptHasDeletedIsPutBack() throws IOException {
        site.with(new StoresConfig().with("nas", site.inShare())).save();
        site.save();
        site.save();
        String before = Programs.read(marker);
        Files.delete(marker);

        site.save();

        assertThat(marker).hasContent(before);
    }

    @Test
    void twoAddressesOfOneBucketDoNotPruneEachOther() throws IOException {
        TestBucket bucket = Minio.plain().newBucket();
        site.with(new StoresConfig().with("vault", at(bucket), "append-only: true"));
        List<String> kept = List.of(site.save() + ".zst", site.save() + ".zst");
        try (var otherAddress = new ThinLink(bucket.minio().port(), Integer.MAX_VALUE)) {
            List<String> again = at("http://127.0.0.1:" + otherAddress.port(), bucket.name());

            site.with(new StoresConfig()
                    .with("vault", at(bucket), "append-only: true")
                    .with("twin", again, "keep-last: 1"));
            site.run("prune", "--store", "twin").failed(1, "location of the store vault too");
            site.run("save", "--store", "twin", "--store", "local").failed(3, "location of the store vault too");
            site.with(new StoresConfig()
                    .with("twin", again, "keep-last: 1")
                    .with("vault", at(bucket), "append-only: true"));
            site.run("prune", "--store", "twin").failed(1, "location of the store vault too");
        }

        assertThat(bucket.keys()).isEqualTo(kept);
    }

    @Test
    void aStoreThatWasCopiedFromAnotherIsReadAndCanBeGivenItsOwnMarker() throws IOException {
        site.with(new StoresConfig().with("nas", site.inShare())).save();
        Path copy = Programs.copyOf(site.share);
        site.with(new StoresConfig().with("nas", site.inShare()).with("new", "dir: " + copy));

        site.run("verify").succeededCleanly();
        site.run("save")
                .failed(
                        3,
                        "store new",
                        "only a copy of the other",
                        copy.resolve(TestNode.MARKER).toString());
        Files.delete(copy.resolve(TestNode.MARKER));

        site.save("--prune");
    }

    @Test
    void theSnapshotDirectoryUnderAnotherNameIsNoSecondStore() {
        String first = site.save();
        Tool tool = site.node
                .configured(new StoresConfig()
                        .with("nas", site.inShare(), "keep-last: 1")
                        .toString())
                .tool();

        tool.afterMounting("mount --bind " + site.node.snapshots + " " + site.share)
                .run("save", "--prune")
                .failed(3, "location of the store local");
        try (var fuse = new FuseShare(site.node.snapshots, site.share)) {
            fuse.around(tool).run("save", "--prune").failed(3, "location of the store local");
        }

        assertThat(site.node.snapshots.toFile().list()).hasSize(3).contains(first);
    }

    @Test
    void aTwinThatIsDownStillKeepsTheOtherFromPruning() throws IOException {
        TestBucket bucket = Minio.plain().newBucket();
        try (var otherAddress = new ThinLink(bucket.minio().port(), Integer.MAX_VALUE)) {
            site.with(new StoresConfig()
                    .with("first", at(bucket), "keep-last: 1")
                    .with("vault", at("http://127.0.0.1:" + otherAddress.port(), bucket.name()), "append-only: true"));
            site.run("save").failed(3, "store vault", "location of the store first too");
        }

        site.run("save", "--store", "first", "--prune").failed(3, "location of the store vault too");

        assertThat(bucket.keys()).hasSize(2);
    }

    @Test
    void theAdviceAlsoWorksWhenTheCopyIsListedBeforeItsOriginal() throws IOException {
        site.with(new StoresConfig().with("nas", site.inShare())).save();
        site.save();
        site.save();
        site.with(new StoresConfig()
                .with("new", "dir: " + Programs.copyOf(site.share))
                .with("nas", site.inShare()));

        site.run("save").failed(3, "store nas", "delete file://" + marker);
        Files.delete(marker);

        site.save("--prune");
    }

    @Test
    void anotherSnapshotDirectoryKnowsTheShareToo() throws IOException {
        site.with(new StoresConfig().with("nas", site.inShare())).save();
        unmount();

        site.run("save", "--dir", Programs.newDirectory()).failed(3, "lacks the marker");
    }
}
