package io.etcdsnapshot.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Secret;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.From;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamesTest {
    @ParameterizedTest
    @CsvSource({
        "daily-n1-1700000000,true",
        "daily-n1-1700000000.zip,true",
        "daily-retired.example.com-1700000000,true",
        "daily-us-n2-1700000000,true",
        "dailyx-n1-1700000000,false",
        "daily-eu-n1-1700000000,false",
        "daily-eu-seen-1700000000,false",
        "daily-1700000000,false",
        "daily-2024-01-15,false",
        "daily-n1-1700000000.zip.zip,false",
        "daily-Keep Me-1700000000,false"
    })
    void aSeriesIsOnlyWhatIsCertainlyItsOwn(String name, boolean member) {
        List<Copy> files = Stream.of(name, "daily-seen-1700000000")
                .map(file -> Copy.found(StoreId.LOCAL, SnapshotName.parse(file), "", 1, Instant.EPOCH))
                .toList();
        assertThat(new Series("daily", Set.of("n1", "n2", "us-n2")).among(files).contains(files.getFirst()))
                .isEqualTo(member);
    }

    @ParameterizedTest
    @CsvSource({
        "a-n1-1700000000.zip,1700000000",
        "backup-2024-01-15,15",
        "1700000000,1700000000",
        "a-n1-,",
        "a-n1-17x,",
        "a-999999999999999999999,",
        "a-999999999999999999,"
    })
    void theTimeIsWhatFollowsTheLastDash(String name, Long seconds) {
        assertThat(SnapshotName.parse(name).time())
                .isEqualTo(Optional.ofNullable(seconds).map(Instant::ofEpochSecond));
    }

    @ParameterizedTest
    @CsvSource({"secret,2bb80d537b1d", "' K10abc::server:secret\n',2bb80d537b1d", "test,9f86d081884c"})
    void theTokenHashIsThatOfThePassword(String token, String hash) {
        assertThat(TokenHash.of(new Secret(token))).isEqualTo(hash);
    }

    @Property(seed = "1", tries = 300)
    void anyNameSurvivesParsing(@ForAll List<@From("pieces") String> pieces) {
        String text = String.join("", pieces);

        assertThat(SnapshotName.parse(text)).hasToString(text);
    }

    @Provide
    Arbitrary<String> pieces() {
        return Arbitraries.of("a", "-", ".", ".zip", ".part", "17", "é");
    }
}
