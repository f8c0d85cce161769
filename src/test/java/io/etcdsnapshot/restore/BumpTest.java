package io.etcdsnapshot.restore;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class BumpTest {
    @Property(seed = "11")
    void theDefaultIsWholeBillionsAndLandsWellAboveAllThatIsKnown(
            @ForAll @LongRange(min = 1, max = 1L << 50) long revision, @ForAll @LongRange(max = 1L << 50) long known) {
        long bump = Bump.byDefault(revision, known);

        assertThat(bump % 1_000_000_000).isZero();
        assertThat(revision + bump - Math.max(revision, known)).isBetween(500_000_000L, 1_500_000_000L);
    }

    @Test
    void everyInputChangesTheClusterToken() {
        assertThat(List.of(
                        Bump.clusterToken("us", "aa", 1),
                        Bump.clusterToken("etcdutl", "aa", 1),
                        Bump.clusterToken("us", "ab", 1),
                        Bump.clusterToken("us", "aa", 2)))
                .doesNotHaveDuplicates();
    }
}
