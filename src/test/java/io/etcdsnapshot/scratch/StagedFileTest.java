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
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The path for file systems without unnamed files, such as NFS, which the tests cannot mount. */
class StagedFileTest {
    @TempDir
    Path directory;

    private StagedFile staged() throws IOException {
        var file = new StagedFile(directory.resolve("a"), 1, new Headroom(Optional.empty()), Optional.empty());
        file.write('x');
        return file;
    }

    @Test
    void aHiddenPartFileGetsItsNameOnlyWhenPublished() throws IOException {
        try (StagedFile file = staged()) {
            assertThat(TestNode.namesIn(directory)).containsExactly(".a.part");
            assertThat(file.publish()).isTrue();
            assertThat(TestNode.namesIn(directory)).containsExactly("a");
            try (FileChannel reader = file.growing().open()) {
                assertThat(reader.size()).isOne();
            }
        }
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory.resolve("a"))))
                .isEqualTo("rw-------");
    }

    @Test
    void itNeverOverwritesAndLeavesNothingWhenAbandoned() throws IOException {
        GrowingFile seenByUpload;
        try (StagedFile file = staged()) {
            seenByUpload = file.growing();
            Files.writeString(directory.resolve("a"), "theirs");
            assertThat(file.publish()).isFalse();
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

        try (var file = StagedFile.create(directory.resolve("whole"), size, headroom);
                InputStream content = file.growing().follow(size)) {
            file.fillFrom(source, size);
            assertThat(content).hasBinaryContent(Files.readAllBytes(source));
        }
        try (var file = StagedFile.create(directory.resolve("short"), size, headroom);
                InputStream content = file.growing().follow(size + 1)) {
            assertThatThrownBy(() -> file.fillFrom(source, size + 1)).hasMessageContaining("cut short");
            assertThatThrownBy(content::readAllBytes).hasMessageContaining("not finished");
        }
    }
}
