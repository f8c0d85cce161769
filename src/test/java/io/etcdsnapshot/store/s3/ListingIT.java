package io.etcdsnapshot.store.s3;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.HttpProxy.Reply;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A listing is whole and has the true keys, or it fails. */
class ListingIT {
    private static final String LAST = "<IsTruncated>false</IsTruncated>";

    @AutoClose
    private final ScriptedFolder s3 = new ScriptedFolder();

    private static String more(String token) {
        return "<IsTruncated>true</IsTruncated><NextContinuationToken>" + token + "</NextContinuationToken>";
    }

    private static Reply page(String ending, String... names) {
        String contents = Stream.of(names)
                .map(name -> "<Contents><Key>f/" + name + "</Key><Size>1</Size></Contents>")
                .collect(joining());
        return Reply.of(200, "<ListBucketResult>" + contents + ending + "</ListBucketResult>");
    }

    private static boolean asksFor(String token, HttpProxy.Request request) {
        return request.uri().getQuery().contains("continuation-token=" + token);
    }

    @Test
    void aPageThatLeadsNowhereIsAnError() {
        s3.follow((_, _) -> page("<IsTruncated>true</IsTruncated>", "a"));
        assertThatThrownBy(s3::names).hasMessageContaining("only part of a listing");

        s3.follow((request, _) -> page(more(asksFor("one", request) ? "two" : "one"), "a"));
        assertThatThrownBy(s3::names).hasMessageContaining("only part of a listing");

        s3.follow((_, _) -> page(more("")));
        assertThatThrownBy(() -> s3.folder.stat("a")).hasMessageContaining("only part of a listing");
    }

    @Test
    void anEmptyPageIsNotTheEnd() {
        s3.follow((request, _) -> asksFor("next", request) ? page(LAST, "a") : page(more("next")));

        assertThat(s3.names()).containsExactly("a");
        assertThat(s3.folder.stat("a")).isPresent();
    }

    @Test
    void aKeyOnTwoPagesCountsOnce() {
        s3.follow((request, _) -> asksFor("next", request) ? page(LAST, "b", "c") : page(more("next"), "a", "b"));

        assertThat(s3.names()).containsExactly("a", "b", "c");
    }

    @Test
    void anyKeyIsListedFoundAndDeleted() {
        List<String> names = List.of("a\u0001b", "c\rd", "e f", "e+f", "g%20h", "i&<é>", "j%");
        names.forEach(name -> s3.write(name, "{}"));

        assertThat(s3.names()).containsExactlyInAnyOrderElementsOf(names);
        assertThat(names).allMatch(name -> s3.folder.stat(name).isPresent());
        names.forEach(s3.folder::delete);
        assertThat(s3.names()).isEmpty();
    }

    @Test
    void keysAreDecodedOnlyIfTheStoreSaysThatItEncodedThem() {
        s3.follow((_, _) -> page(LAST, "a+b%20c", "d%"));
        assertThat(s3.names()).containsExactly("a+b%20c", "d%");

        s3.follow((_, _) -> page(LAST + "<EncodingType>url</EncodingType>", "a+b%20c%2B"));
        assertThat(s3.names()).containsExactly("a b c+");
    }
}
