package io.etcdsnapshot.format;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeflateLevelsTest {
    private static final int BLOCKS = 2000;

    /** Each block takes 1,000 bytes at the server's level. */
    @ParameterizedTest
    @CsvSource({"990,0.96", "1050,0.96", "1100,0.84", "1170,0.49", "4000,0.02"})
    void theQuickLevelGetsAllThatKeepsTheZipWithinATenth(int quickSize, double leastShare) {
        var levels = new DeflateLevels();
        int quick = 0;
        for (int block = 0; block < BLOCKS; block++) {
            switch (levels.next()) {
                case QUICK -> quick++;
                case BOTH -> levels.sampled(quickSize, 1000);
                case SERVERS -> {}
            }
        }
        assertThat(quick * quickSize + (BLOCKS - quick) * 1000).isLessThan(BLOCKS * 1090);
        assertThat((double) quick / BLOCKS).isGreaterThan(leastShare);
    }
}
