package io.etcdsnapshot.store.s3;

import static io.etcdsnapshot.store.s3.ScriptedFolder.SMALL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.store.blob.Archived;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.HttpProxy.Reply;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is retried, what is learnt from a refusal, and how it is worded. */
class RefusalsIT {
    private static final Reply DENIED = Reply.error(403, "AccessDenied", "Access Denied.");

    @AutoClose
    private final ScriptedFolder s3 = new ScriptedFolder();

    @ParameterizedTest
    @CsvSource({
        "408,Odd,10",
        "429,Odd,10",
        "499,Odd,10",
        "500,Odd,10",
        "502,Odd,10",
        "503,Odd,10",
        "504,Odd,10",
        "520,Odd,10",
        "400,RequestTimeout,10",
        "400,ExpiredToken,10",
        "400,Throttling,10",
        "400,ThrottlingException,10",
        "400,RequestLimitExceeded,10",
        "400,RequestThrottled,10",
        "400,SlowDown,10",
        "403,AccessDenied,1",
        "501,Odd,1"
    })
    void whatMayPassIsTriedTenTimes(int status, String code, int attempts) {
        s3.follow((_, _) -> Reply.error(status, code, "no"));

        assertThatThrownBy(s3::names).hasMessageContaining(code);
        assertThat(s3.requests()).hasSize(attempts);
    }

    @Test
    void earlierRetriesDoNotUseUpLaterOnes() {
        var count = new AtomicInteger();
        s3.follow((_, server) -> count.incrementAndGet() % 10 == 0 ? server.get() : Reply.of(503, ""));

        for (int i = 0; i < 15; i++) {
            assertThat(s3.names()).isEmpty();
        }
    }

    @Test
    void aDenialIsGivenInTheStoresOwnWords() {
        s3.follow((_, _) ->
                Reply.error(403, "AccessDenied", "User: me is not authorized to perform:\n kms:GenerateDataKey"));
        assertThatThrownBy(() -> s3.upload("a", SMALL, 1))
                .hasMessageContaining("AccessDenied: User: me is not authorized to perform: kms:GenerateDataKey")
                .hasMessageNotContaining("s3:PutObject");

        s3.follow((_, _) -> DENIED);
        assertThatThrownBy(() -> s3.upload("a", SMALL, 1)).hasMessageContaining("s3:PutObject");
    }

    @Test
    void anArchivedObjectIsKnownByTheCause() {
        s3.follow((_, _) -> Reply.error(403, "InvalidObjectState", "archived"));

        assertThatThrownBy(() -> s3.range("a", 0, 1)).matches(e -> Archived.caused((Failure) e));
    }

    @Test
    void aKeyThatIsDeniedIsAbsentOnlyIfTheListingLacksIt() {
        s3.write("there", "{}");
        s3.follow((request, server) -> request.uri().toString().contains("list-type") ? server.get() : DENIED);

        assertThat(s3.folder.read("absent", 0, 1)).isEmpty();
        assertThat(s3.folder.tags("absent")).isEmpty();
        assertThatThrownBy(() -> s3.range("there", 0, 1)).hasMessageContaining("s3:GetObject");
    }

    @ParameterizedTest
    @CsvSource({"eu-north-1,eu-north-1", "EU,eu-west-1", "'',us-east-1", "evil.test/,us-east-1"})
    void withNoRegionTheBucketIsAskedOnce(String location, String region) {
        Reply answer = Reply.of(200, "<LocationConstraint>" + location + "</LocationConstraint>");

        assertThat(regionUsed((request, server) -> asksLocation(request) ? answer : server.get()))
                .isEqualTo(region);
    }

    @Test
    void keysThatMayNotAskLearnTheRegionFromARefusal() {
        Reply moved = Reply.error(301, "PermanentRedirect", "").withHeader("x-amz-bucket-region", "eu-west-1");
        Reply malformed =
                Reply.of(400, "<Error><Code>AuthorizationHeaderMalformed</Code><Region>garage</Region></Error>");

        assertThat(regionUsed((request, server) ->
                        asksLocation(request) ? DENIED : regionOf(request).equals("us-east-1") ? moved : server.get()))
                .isEqualTo("eu-west-1");
        assertThat(regionUsed((request, server) -> asksLocation(request) ? malformed : server.get()))
                .isEqualTo("garage");
        assertThat(regionUsed((request, server) -> asksLocation(request) ? DENIED : server.get()))
                .isEqualTo("us-east-1");
    }

    private static String regionUsed(HttpProxy.Script script) {
        try (var somewhere = new ScriptedFolder("")) {
            somewhere.follow(script);
            somewhere.upload("a", SMALL, 1);
            assertThat(somewhere.names()).containsExactly("a");
            assertThat(somewhere.requests())
                    .filteredOn(RefusalsIT::asksLocation)
                    .hasSize(1);
            return regionOf(somewhere.requests().getLast());
        }
    }

    private static boolean asksLocation(HttpProxy.Request request) {
        return request.uri().toString().endsWith("?location");
    }

    private static String regionOf(HttpProxy.Request request) {
        return request.header("Authorization").split("/", -1)[2];
    }
}
