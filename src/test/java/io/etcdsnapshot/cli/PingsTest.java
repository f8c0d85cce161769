package io.etcdsnapshot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.PingService;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.StoresConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PingsTest {
    private static final String TOKEN = "5b1c9a70-secret";

    private final Machine machine = new Machine();
    private final Path snapshot =
            machine.write("snapshots/daily-cp1-1700000000", "").toAbsolutePath();

    @AutoClose
    private final PingService service = new PingService();

    @BeforeEach
    void holdOneSnapshot() {
        Programs.write(snapshot, Samples.snapshot(1));
    }

    private Result verify(Object... flags) {
        return machine.run("verify", "--dir", snapshot.getParent(), "--debug", List.of(flags))
                .neverSaid(TOKEN);
    }

    @ParameterizedTest
    @CsvSource({
        "/5b1c9a70-secret,/5b1c9a70-secret/start,/5b1c9a70-secret,/5b1c9a70-secret/fail",
        "/5b1c9a70-secret/,/5b1c9a70-secret/start,/5b1c9a70-secret/,/5b1c9a70-secret/fail",
        "/key/a%20b?create=1#top,/key/a%20b/start?create=1,/key/a%20b?create=1,/key/a%20b/fail?create=1",
        "/é,/%C3%A9/start,/%C3%A9,/%C3%A9/fail",
        "'',/start,/,/fail"
    })
    void theStartComesFirstAndTheEndTellsTheExitCode(String path, String start, String success, String failure) {
        verify("--ping-url", service.url(path)).succeeded();
        Programs.write(snapshot, Samples.flipped(Samples.snapshot(1), 100));
        verify("--ping-url", service.url(path)).exited(1);
        assertThat(service.pings()).containsExactly(start, success, start, failure);
    }

    @ParameterizedTest
    @CsvSource({
        "/p?state={run|complete|fail}&a=1,/p?state=run&a=1 /p?state=complete&a=1 /p?state=run&a=1 /p?state=fail&a=1",
        "/push?status={|up|down},/push?status=up /push?status=down"
    })
    void aUrlCanPlaceTheState(String path, String pings) {
        verify("--ping-url", service.url(path)).succeeded().neverSaid("level=warning");
        Programs.write(snapshot, Samples.flipped(Samples.snapshot(1), 100));
        verify("--ping-url", service.url(path)).exited(1);
        assertThat(String.join(" ", service.pings())).isEqualTo(pings);
    }

    @Test
    void aPingThatTheServiceDropsBehindItsOkIsAWarning() {
        try (var polite = new HttpProxy("", (_, _) -> HttpProxy.Reply.of(200, "OK (not found)"))) {
            verify("--ping-url", polite.url() + "/" + TOKEN)
                    .succeeded()
                    .said("has dropped it (not found); check the ping URL");
        }
    }

    @Test
    void aConfigThatCannotBeReadIsAFailure() {
        machine.write("etc/etcd-snapshot/config.yaml", "stores: [\n");
        machine.environment.put("ETCD_SNAPSHOT_PING_URL", service.url("/" + TOKEN));
        verify().exited(2);
        assertThat(service.pings()).containsExactly("/" + TOKEN + "/start", "/" + TOKEN + "/fail");
    }

    @Test
    void aRunThatIsOnlyPartlyDoneIsAFailure() {
        new StoresConfig().with("nas", "dir: /absent").on(machine);
        verify("--ping-url", service.url("/a")).exited(3);
        assertThat(service.pings()).containsExactly("/a/start", "/a/fail");
    }

    @Test
    void onlyAScheduledRunPingsTheConfigsUrlAndOnlyItsOwn() {
        machine.write(
                "etc/etcd-snapshot/config.yaml",
                "save-ping-url: %s\nverify-ping-url: %s\n".formatted(service.url("/save"), service.url("/" + TOKEN)));
        assertThat(verify().succeeded().lines("warning")).isEmpty();
        machine.run("status", "--dir", snapshot.getParent(), "--scheduled").exited(1);
        assertThat(service.pings()).isEmpty();

        verify("--scheduled").succeeded();
        verify("--scheduled", "--ping-url", service.url("/flag")).succeeded();
        assertThat(service.pings()).containsExactly("/" + TOKEN + "/start", "/" + TOKEN, "/flag/start", "/flag");
        assertThat(machine.run("doctor", "--dir", snapshot.getParent(), "--endpoints=127.0.0.1:" + Programs.freePort())
                        .neverSaid(TOKEN)
                        .out())
                .containsPattern("verify-ping-url .* \\*{8}");
    }

    @Test
    void aMistakeInAnotherKeyIsReportedToTheConfigsUrl() {
        machine.write("etc/etcd-snapshot/config.yaml", "max-age: 13\nstatus-ping-url: " + service.url("/a"));
        machine.run("status", "--scheduled").exited(2);
        assertThat(service.pings()).containsExactly("/a/start", "/a/fail");
    }

    @Test
    void aScheduledVerifyOfAnEmptyStoreIsNoSuccess() {
        new StoresConfig().with("nas", "dir: " + Programs.newDirectory()).on(machine);
        verify("--scheduled", "--ping-url", service.url("/a"))
                .exited(3)
                .said("the store nas has no snapshots to verify");
        assertThat(service.pings()).endsWith("/a/fail");
    }

    @Test
    void oneKeyForAllFourIsNotTaken() {
        machine.write("etc/etcd-snapshot/config.yaml", "ping-url: " + service.url("/" + TOKEN));
        verify("--scheduled").succeeded().said("such as save-ping-url");
        assertThat(service.pings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"404,2", "302,2", "503,6"})
    void aRefusalCostsOnlyAWarning(int status, int requests) {
        try (var refusing = new PingService(_ -> status)) {
            assertThat(verify("--ping-url", refusing.url("/" + TOKEN))
                            .succeeded()
                            .lines("warning"))
                    .hasSize(2)
                    .allMatch(line -> line.contains(refusing.url("") + " answered with HTTP " + status));
            assertThat(refusing.pings()).hasSize(requests);
        }
    }

    @Test
    void soDoesAServiceThatIsDownOrAUrlThatIsNone() {
        verify("--ping-url", "http://127.0.0.1:" + Programs.freePort() + "/" + TOKEN)
                .succeeded()
                .said("cannot be reached", "Connection refused");
        verify("--ping-url", "hc.example/" + TOKEN).succeeded().said("Nothing was pinged");
        verify("--ping-url", "http://127.0.0.1/" + TOKEN + " x").succeeded().said("Nothing was pinged");
    }

    @Test
    void aStartThatGetsNoAnswerIsGivenUpAndTheEndIsStillSent() {
        var released = new CountDownLatch(1);
        try (var hanging = new PingService(request -> Programs.unchecked(() ->
                request.uri().getPath().endsWith("/start") && !released.await(3, TimeUnit.MINUTES) ? 500 : 200))) {
            verify("--ping-url", hanging.url("/a")).succeeded().said("did not answer within 4s");
            assertThat(hanging.pings()).containsExactly("/a/start", "/a");
            released.countDown();
        }
    }

    @Test
    void aLoginInTheUrlIsSentAndNotShown() {
        verify("--ping-url", service.url("/a").replace("//", "//ops:" + TOKEN + "@"))
                .succeeded();
        assertThat(service.requests())
                .map(request -> request.header("Authorization"))
                .containsOnly("Basic b3BzOjViMWM5YTcwLXNlY3JldA==");
    }

    /** The name is never looked up, since the proxy is asked for it. */
    @Test
    void theProxyOfTheEnvironmentIsUsed() {
        machine.environment.put("HTTP_PROXY", service.url(""));
        verify("--ping-url", "http://hc.invalid/a").succeeded();
        assertThat(service.pings()).containsExactly("http://hc.invalid/a/start", "http://hc.invalid/a");
    }
}
