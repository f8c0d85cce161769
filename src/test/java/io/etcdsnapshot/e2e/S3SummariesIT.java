package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A copy's summary in a bucket, as the commands see it. */
class S3SummariesIT {
    private static final String NAME = "on-demand-n1-1700000000";

    private final TestNode node = TestNode.of(EtcdServer.small());
    private final TestBucket bucket = Minio.plain().newBucket();

    @AutoClose
    private final HttpProxy proxy = new HttpProxy(Minio.plain().url(), _ -> HttpProxy.PASS);

    private final Tool tool = node.tool().inProcess().with(bucket.flags(), "--s3-proxy", proxy.url());

    private static String summaryOf(String name) {
        return ".metadata/" + name + ".summary";
    }

    /** Each as its method and its key, or as LIST. */
    private List<String> requestsOf(Object... arguments) {
        int before = proxy.requests().size();
        tool.run(arguments).succeededCleanly();
        return proxy.requests().stream()
                .skip(before)
                .map(request -> request.uri().toString().contains("list-type=")
                        ? "LIST"
                        : request.method() + " " + request.uri().getPath().replaceFirst(".*/prod/", ""))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itIsThereBeforeItsCopyAndGoesAfterIt(boolean multipart) {
        node.listeningOn((multipart ? EtcdServer.large() : EtcdServer.small()).url());
        var thereBefore = new ConcurrentLinkedQueue<List<String>>();
        String name;
        try (var watcher = new HttpProxy(Minio.plain().url(), request -> {
            if (request.creates() && !request.uri().getPath().contains(".metadata")) {
                thereBefore.add(bucket.allKeys());
            }
            return HttpProxy.PASS;
        })) {
            name = tool.save("--s3-proxy", watcher.url());
        }

        assertThat(thereBefore).containsExactly(List.of(summaryOf(name)));
        assertThat(bucket.fetch(summaryOf(name)))
                .content()
                .contains(Programs.run("sha256sum", bucket.fetch(name)).out().substring(0, 64));
        assertThat(requestsOf("delete", name)).containsSubsequence("DELETE " + name, "DELETE " + summaryOf(name));
        assertThat(bucket.allKeys()).isEmpty();
    }

    @Test
    void onlyTheWideListReadsIt() {
        String name = tool.save();

        assertThat(requestsOf("list")).containsExactly("LIST");
        assertThat(requestsOf("list", "-o", "json")).containsExactlyInAnyOrder("LIST", "LIST", "HEAD " + name);
        assertThat(requestsOf("list", "--wide")).contains("GET " + summaryOf(name));
    }

    @Test
    void aCommandSweepsTheSummaryOfWhatAServerPruned() {
        bucket.remove(tool.save());

        tool.run("prune").succeededCleanly();

        assertThat(bucket.allKeys()).isEmpty();
    }

    @Test
    void keysThatMayNotGetObjectsPruneNothing() {
        List<String> names = List.of(tool.save(), tool.save());
        Tool blind =
                tool.with(Minio.plain().userAllowed(bucket.allow("s3:PutObject", "s3:DeleteObject", "s3:ListBucket")));

        blind.run("list").succeededCleanly();
        assertThat(blind.run("list", "--wide")
                        .failed(3, "s3:GetObject")
                        .out()
                        .lines()
                        .skip(1))
                .map(line -> line.substring(line.strip().lastIndexOf(' ') + 1).strip())
                .containsExactly("good", "unknown", "good", "unknown");
        blind.run("prune", "--s3-retention=1").failed(3, "s3:GetObject");
        assertThat(blind.run("status").err()).contains("s3:GetObject");
        assertThat(bucket.keys()).isEqualTo(names);
    }

    @Test
    void uploadLeavesAnotherSnapshotOfTheSameNameAsItIs() {
        byte[] theirs = Samples.snapshot(2);
        bucket.put(NAME, theirs);
        node.holding(List.of(NAME));

        assertThat(tool.run("upload", NAME).lines("warning"))
                .singleElement()
                .asString()
                .contains("another " + NAME);

        assertThat(bucket.fetch(NAME)).hasBinaryContent(theirs);
        assertThat(bucket.allKeys()).containsExactly(NAME);
    }

    @Test
    void saveLeavesOneThatTookTheNameMeanwhile() {
        byte[] theirs = Samples.snapshot(2);
        try (var rival = new HttpProxy(Minio.plain().url(), request -> {
            if (request.creates() && !request.uri().getPath().contains(".metadata")) {
                bucket.put(request.uri().getPath().replaceFirst(".*/", ""), theirs);
            }
            return HttpProxy.PASS;
        })) {
            String name = tool.run("save", "--s3-proxy", rival.url())
                    .failed(3, "another snapshot")
                    .saved();

            assertThat(bucket.fetch(name)).hasBinaryContent(theirs);
            assertThat(bucket.allKeys())
                    .as("our summary would make theirs look damaged")
                    .containsExactly(name);
        }
    }
}
