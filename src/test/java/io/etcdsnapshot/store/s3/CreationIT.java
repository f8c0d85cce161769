package io.etcdsnapshot.store.s3;

import static io.etcdsnapshot.store.s3.ScriptedFolder.LARGE;
import static io.etcdsnapshot.store.s3.ScriptedFolder.SMALL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.HttpProxy.Reply;
import io.etcdsnapshot.testbed.Minio;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A new object never takes the place of another. */
class CreationIT {
    @AutoClose
    private final ScriptedFolder s3 = new ScriptedFolder();

    private static HttpProxy.Script losingTheFirstAnswer() {
        var lost = new AtomicBoolean();
        return (request, server) -> {
            Reply reply = server.get();
            return request.creates() && !lost.getAndSet(true) ? Reply.of(502, "") : reply;
        };
    }

    @ParameterizedTest
    @ValueSource(ints = {SMALL, LARGE})
    void aNameThatIsTakenIsLeftAsItIs(int size) {
        s3.upload("a", size, 1);

        assertThat(s3.upload("a", size, 2)).isFalse();
        s3.follow(losingTheFirstAnswer());
        assertThat(s3.upload("a", size, 2)).isFalse();

        assertThat(s3.range("a", size - 1, 1)).containsExactly(1);
        assertThat(Minio.plain().unfinishedParts()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {SMALL, LARGE})
    void anUploadWhoseAnswerWasLostIsKnownByItsTag(int size) {
        s3.follow(losingTheFirstAnswer());

        assertThat(s3.upload("a", size, 1)).isTrue();

        assertThat(s3.requests())
                .map(HttpProxy.Request::method)
                .contains("HEAD")
                .doesNotContain("GET");
        assertThat(s3.names()).containsExactly("a");
    }

    @ParameterizedTest
    @CsvSource({SMALL + ",501,NotImplemented", LARGE + ",501,NotImplemented", SMALL + ",400,InvalidArgument"})
    void aStoreThatRefusesTheConditionStillGetsItsUpload(int size, int status, String code) {
        s3.follow((request, server) ->
                request.header("If-None-Match").isEmpty() ? server.get() : Reply.error(status, code, "not here"));

        s3.upload("a", size, 1);

        s3.write("b", "{}");
        assertThat(s3.names()).containsExactly("a", "b");
    }

    @Test
    void aLookThatFailsDoesNotMakeOurOwnUploadSomebodyElses() {
        HttpProxy.Script losing = losingTheFirstAnswer();
        s3.follow((request, server) ->
                request.method().equals("HEAD") ? Reply.of(503, "") : losing.answer(request, server));

        assertThatThrownBy(() -> s3.upload("a", SMALL, 1)).hasMessageContaining("HTTP 503");
    }

    @Test
    void aConflictCountsOnlyIfItLasts() {
        Reply conflict = Reply.error(409, "ConditionalRequestConflict", "another write is under way");
        var met = new AtomicBoolean();
        s3.follow((request, server) -> request.creates() && !met.getAndSet(true) ? conflict : server.get());
        s3.upload("a", SMALL, 1);

        s3.follow((request, server) -> request.creates() ? conflict : server.get());
        assertThatThrownBy(() -> s3.upload("b", SMALL, 1)).hasMessageContaining("another write is under way");
        assertThat(s3.names()).containsExactly("a");
    }

    @Test
    void aPolicyThatDemandsTheConditionStopsOnlyARealChange() {
        s3.follow((request, server) ->
                request.creates() && request.header("If-None-Match").isEmpty()
                        ? Reply.error(403, "AccessDenied", "Access Denied.")
                        : server.get());

        s3.write("a", "[1]");
        s3.write("a", "[1]");
        assertThatThrownBy(() -> s3.write("a", "[2]")).hasMessageContaining("s3:PutObject");

        assertThat(s3.range("a", 0, 10)).asString().isEqualTo("[1]");
    }

    @Test
    void aFailureJustBeforeItAppearsEndsTheUpload() {
        Failure failure = Failure.of("no summary");

        assertThatThrownBy(() -> s3.upload("a", LARGE, 1, () -> {
                    throw failure;
                }))
                .isSameAs(failure);

        assertThat(s3.names()).isEmpty();
        assertThat(Minio.plain().unfinishedParts()).isEmpty();
    }
}
