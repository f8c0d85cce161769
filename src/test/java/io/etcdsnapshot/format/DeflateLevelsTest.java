package io.etcdsnapshot.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.OptionalInt;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeflateLevelsTest {
    private record Zip(double againstServers, double quickShare) {}

    /** The functions give each block's size at a level. */
    private static Zip zip(int blocks, IntUnaryOperator quickSize, IntUnaryOperator serversSize) {
        var levels = new DeflateLevels();
        double size = 0;
        double quickBlocks = 0;
        for (int block = 0; block < blocks; block++) {
            DeflateLevels.Choice choice = levels.next();
            boolean quick = choice == DeflateLevels.Choice.QUICK;
            levels.deflated(
                    choice == DeflateLevels.Choice.SERVERS
                            ? OptionalInt.empty()
                            : OptionalInt.of(quickSize.applyAsInt(block)),
                    quick ? OptionalInt.empty() : OptionalInt.of(serversSize.applyAsInt(block)));
            size += (quick ? quickSize : serversSize).applyAsInt(block);
            quickBlocks += quick ? 1 : 0;
        }
        return new Zip(size / IntStream.range(0, blocks).map(serversSize).sum(), quickBlocks / blocks);
    }

    @ParameterizedTest
    @CsvSource({"990,0.96", "1050,0.96", "1100,0.89", "1170,0.52", "4000,0.02"})
    void theQuickLevelGetsAllThatKeepsTheZipWithinATenth(int quickSize, double leastShare) {
        Zip zip = zip(2000, _ -> quickSize, _ -> 1000);
        assertThat(zip.againstServers()).isLessThan(1.1);
        assertThat(zip.quickShare()).isGreaterThan(leastShare);
    }

    @Test
    void aStartThatDoesNotCompressMisleadsItOnlyForAWhile() {
        assertThat(zip(90, block -> block < 4 ? 5000 : 1200, block -> block < 4 ? 5000 : 1000)
                        .againstServers())
                .isLessThan(1.1);
    }
}
