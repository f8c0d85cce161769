package io.etcdsnapshot.scratch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The path for file systems without unnamed files, such as NFS, which the tests cannot mount. */
class ScratchFileTest {
    @TempDir
    Path directory;

    private static final ScratchFile.Unnamed NONE = _ -> Optional.empty();

    private ScratchFile staged() {
        var file = ScratchFile.toPublishIn(directory, 1, new Headroom(Optional.empty()), NONE);
        file.write('x');
        file.flush();
        return file;
    }

    @Test
    void aHiddenPartFileGetsItsNameOnlyWhenPublished() throws IOException {
        try (ScratchFile file = staged()) {
            assertThat(TestNode.namesIn(directory)).singleElement().asString().matches("\\..*\\.part");
            assertThat(file.publishAs(directory.resolve("a"))).isTrue();
            try (FileChannel reader = file.growing().open()) {
                assertThat(reader.size()).isOne();
            }
        }
        assertThat(TestNode.namesIn(directory)).containsExactly("a");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory.resolve("a"))))
                .isEqualTo("rw-------");
    }

    @Test
    void oneThatIsOnlyReadBackHasNoNameOnceItIsOpen() throws IOException {
        try (ScratchFile file = ScratchFile.in(directory, 1, () -> {}, NONE)) {
            file.write('x');

            assertThat(directory).isEmptyDirectory();
            try (FileChannel reader = file.open()) {
                assertThat(reader.size()).isOne();
            }
        }
    }

    @Test
    void whatAKilledRunLeftGoesAndWhatIsInUseStays() {
        try (ScratchFile _ = staged()) {
            List<String> inUse = TestNode.namesIn(directory);
            Programs.write(directory.resolve(".etcd-snapshot-17.part"), "every Secret");
            Programs.write(directory.resolve(".snapshot-4711.part"), "of release 2");

            staged().close();

            assertThat(TestNode.namesIn(directory)).isEqualTo(inUse);
        }
    }

    @Test
    void itNeverOverwritesAndLeavesNothingWhenAbandoned() throws IOException {
        GrowingFile seenByUpload;
        try (ScratchFile file = staged()) {
            seenByUpload = file.growing();
            Files.writeString(directory.resolve("a"), "theirs");
            assertThat(file.publishAs(directory.resolve("a"))).isFalse();
        }
        assertThat(TestNode.namesIn(directory)).containsExactly("a");
        assertThat(directory.resolve("a")).hasContent("theirs");
        assertThatThrownBy(seenByUpload::awaitPublished).isInstanceOf(Failure.class);
    }

    @Test
    void aReaderFollowsACopyToItsEndAndLearnsOfOneThatFails() throws IOException {
        Path directory = Programs.newDirectory();
        Path source = Programs.write(directory.resolve("source"), Samples.snapshot(100));
        long size = Files.size(source);
        var headroom = new Headroom(Optional.of(0L));

        try (var file = ScratchFile.toBecome(directory.resolve("whole"), size, headroom);
                InputStream content = file.growing().follow(size)) {
            file.fillFrom(source, size);
            assertThat(content).hasBinaryContent(Files.readAllBytes(source));
        }
        try (var file = ScratchFile.toBecome(directory.resolve("short"), size, headroom);
                InputStream content = file.growing().follow(size + 1)) {
            assertThatThrownBy(() -> file.fillFrom(source, size + 1)).hasMessageContaining("cut short");
            assertThatThrownBy(content::readAllBytes).hasMessageContaining("not finished");
        }
    }
}
