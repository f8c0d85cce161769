package io.etcdsnapshot.catalog;

import static io.etcdsnapshot.testbed.Workbench.hoursAgo;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Workbench;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class BaselineSearchTest {
    private final Workbench bench = new Workbench();

    private Baseline find(Duration limit) {
        try (var search = new BaselineSearch("a", "n1", _ -> true, limit, bench.stores, bench.checker, bench.reports)) {
            return search.find("", 0, 4096);
        }
    }

    @Test
    void anObjectThatIsSlowToReadIsGivenUpAndLeftToAnUnhurriedSearch() {
        bench.s3.plant(hoursAgo(1), new BoltFile().withKeys(400).snapshot());

        bench.s3.readingFor(Duration.ofMinutes(1));
        assertThat(find(Duration.ofSeconds(1)))
                .isInstanceOfSatisfying(
                        Baseline.Unknown.class,
                        unknown -> assertThat(unknown.cause()).hasMessageContaining("no answer within 1s"));

        bench.s3.readingFor(Duration.ZERO);
        assertThat(find(BaselineSearch.UNHURRIED))
                .isInstanceOfSatisfying(
                        Baseline.Newest.class,
                        newest -> assertThat(newest.state().keys()).isEqualTo(400));
    }
}
