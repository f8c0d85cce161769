package io.etcdsnapshot.store.s3;

import static io.etcdsnapshot.store.s3.ScriptedFolder.HONEST;
import static io.etcdsnapshot.store.s3.ScriptedFolder.LARGE;
import static io.etcdsnapshot.store.s3.ScriptedFolder.SMALL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.HttpProxy.Reply;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A 200 alone is not taken for a success. */
class ProofsIT {
    enum Lie {
        NOTHING("", "it answered 200 without"),
        PAGE("<!DOCTYPE html><html><body>Please log in<br></body></html>", "it answered 200 without"),
        ERROR(Reply.error(200, "InternalError", "the disk is gone").body(), "InternalError: the disk is gone");

        final String body;
        final String reported;

        Lie(String body, String reported) {
            this.body = body;
            this.reported = reported;
        }
    }

    @AutoClose
    private final ScriptedFolder s3 = new ScriptedFolder();

    private void failsWhenTold(Lie lie, Predicate<HttpProxy.Request> when, ThrowingCallable work) {
        s3.follow((request, server) -> when.test(request) ? Reply.of(200, lie.body) : server.get());
        assertThatThrownBy(work).isInstanceOf(Failure.class).hasMessageContaining(lie.reported);
        s3.follow(HONEST);
    }

    @ParameterizedTest
    @EnumSource
    void noStepOfAnUploadIsTakenOnTrust(Lie lie) {
        failsWhenTold(lie, HttpProxy.Request::creates, () -> s3.upload("a", SMALL, 1));
        failsWhenTold(lie, HttpProxy.Request::creates, () -> s3.write("a", "{}"));

        failsWhenTold(lie, request -> request.uri().toString().endsWith("?uploads"), () -> s3.upload("a", LARGE, 1));
        failsWhenTold(
                lie, request -> request.uri().toString().contains("partNumber=2"), () -> s3.upload("a", LARGE, 1));
        failsWhenTold(lie, HttpProxy.Request::creates, () -> s3.upload("a", LARGE, 1));

        assertThat(s3.requests().getLast().method()).isEqualTo("DELETE");
        assertThat(s3.names()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {SMALL, LARGE})
    void anUploadThatDidLandIsProvenByLooking(int size) {
        s3.follow((request, server) -> {
            Reply reply = server.get();
            return request.creates() ? Reply.of(200, "") : reply;
        });

        assertThat(s3.upload("a", size, 1)).isTrue();
        assertThat(s3.names()).containsExactly("a");
    }

    @ParameterizedTest
    @EnumSource
    void whatIsNoListingIsNoEmptyFolder(Lie lie) {
        failsWhenTold(lie, _ -> true, s3::names);
        failsWhenTold(lie, _ -> true, () -> s3.folder.stat("a"));
    }

    @ParameterizedTest
    @EnumSource(names = {"PAGE", "ERROR"})
    void aDeleteThatSaysSomethingElseHasFailed(Lie lie) {
        failsWhenTold(lie, _ -> true, () -> s3.folder.delete("a"));
    }

    @Test
    void aPageIsNoObject() {
        failsWhenTold(Lie.PAGE, _ -> true, () -> s3.range("a", 0, 4));
        failsWhenTold(Lie.PAGE, _ -> true, () -> s3.whole("a"));
        failsWhenTold(Lie.NOTHING, _ -> true, () -> s3.folder.tags("a"));
    }

    @Test
    void aRangeIsCutOutOfTheWholeObject() {
        s3.follow((_, _) -> Reply.of(200, "0123456789").withHeader("ETag", "\"x\""));

        assertThat(s3.range("a", 0, 3)).asString().isEqualTo("012");
        assertThat(s3.range("a", 7, 5)).asString().isEqualTo("789");
        assertThat(s3.range("a", 20, 5)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"bytes 0-3/10", "bytes 4-5/10", "bytes 5-7/10", "nonsense"})
    void anotherRangeIsRefused(String range) {
        s3.follow((_, _) -> new Reply(206, Map.of("ETag", List.of("x"), "Content-Range", List.of(range)), "0123"));

        assertThatThrownBy(() -> s3.range("a", 4, 4)).hasMessageContaining("the range that we asked for");
        assertThatThrownBy(() -> s3.whole("a")).hasMessageContaining("the range that we asked for");
    }
}
