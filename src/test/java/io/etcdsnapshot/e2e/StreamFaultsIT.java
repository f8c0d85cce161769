package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Relay;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.StubEtcd;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever goes wrong mid-stream, older snapshots stay, nothing partial does, and the next save works. */
class StreamFaultsIT {
    private static final List<String> OLD = Samples.names("on-demand-n1", 2);

    private final TestNode node = TestNode.of(EtcdServer.large()).holding(OLD);
    private final Tool tool = node.tool().with("--prune", "--snapshot-retention=1");

    private void assertUnharmed() {
        assertThat(node.files()).isEqualTo(OLD);
        node.listeningOn(EtcdServer.small().url()).tool().inProcess().save("--wait=0");
    }

    private Programs.Running saveUntilHeld(Relay relay, Object... flags) {
        node.listeningOn(relay.url());
        Programs.Running save = tool.takingSigint().start("save", List.of(flags));
        relay.awaitHold();
        Programs.await("the save to begin", () -> save.errors().contains("Saving etcd snapshot"));
        return save;
    }

    @ParameterizedTest
    @CsvSource({"KILL,137,false", "TERM,143,false", "TERM,143,true", "INT,130,false", "INT,130,true"})
    void aSignalLeavesNothing(String signal, int exit, boolean compress) throws IOException {
        try (var relay = new Relay(EtcdServer.large().port()).holdingAfter(8 << 20)) {
            Programs.Running save = saveUntilHeld(relay, "--snapshot-compress=" + compress);
            assertThat(node.files()).as("what a server would list mid-stream").isEqualTo(OLD);
            save.signal(signal).finish().exited(exit).neverSaid("saved.");
        }
        assertUnharmed();
    }

    @ParameterizedTest
    @CsvSource({"KILL,lost the connection", "STOP,sent nothing for 3s"})
    void anEtcdThatDiesOrFreezesIsNamed(String signal, String sentence) throws IOException {
        try (var doomed = EtcdServer.start("doomed").grownBy(16);
                var relay = new Relay(doomed.port()).holdingAfter(1 << 20)) {
            Programs.Running save = saveUntilHeld(relay, "--idle-timeout=3s");
            doomed.process().signal(signal);
            relay.release();
            save.finish().failed(1, sentence);
        }
        assertUnharmed();
    }

    @Test
    void aSlowStreamOutlastsTheIdleLimit() throws IOException {
        // At least 640 reads of 8 ms each.
        try (var relay = new Relay(EtcdServer.large().port()).pausing(Duration.ofMillis(8))) {
            String name = node.listeningOn(relay.url()).tool().save("--idle-timeout=3s");
            assertThat(node.files()).contains(name);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "100000,-1,ended after",
        "262144,-1,before its checksum",
        "262176,5000,does not match",
        "262176,262170,does not match",
        "0,-1,empty"
    })
    void aShortOrCorruptStreamIsDiscarded(int length, int flip, String sentence) {
        byte[] whole = Samples.snapshot(64);
        TestBucket bucket = Minio.plain().newBucket().holding(OLD);
        try (var stub =
                new StubEtcd(Arrays.copyOf(flip < 0 ? whole : Samples.flipped(whole, flip), length), whole.length)) {
            tool.inProcess()
                    .run("save", "--endpoints", stub.url(), bucket.flags())
                    .failed(1, sentence);
        }
        assertThat(bucket.keys()).isEqualTo(OLD);
        assertUnharmed();
    }

    @ParameterizedTest
    @CsvSource({
        "--wait=0,not enough space in",
        "--snapshot-compress,not enough space in",
        "--snapshot-compress --min-free-space=0,no space left on device"
    })
    void aFullDiskIsNamed(String flags, String sentence) {
        Path small = Programs.newDirectory();
        String script =
                "mount -t tmpfs -o size=32m none %s; cp %s/* %1$s; s=0; \"$@\" || s=$?; ls -A %1$s; df -k --output=used %1$s | tail -1; exit $s"
                        .formatted(small, node.snapshots);
        Result result = tool.afterMounting(script)
                .run("save", "--dir", small, List.of(flags.split(" ")))
                .failed(1, sentence, small.toString());

        assertThat(result.out().lines().map(String::strip)).containsExactly(OLD.get(0), OLD.get(1), "16");
    }
}
