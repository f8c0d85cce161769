package io.etcdsnapshot.drill;

import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.read.PassedOver;
import io.etcdsnapshot.snapshot.StoreId;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What a drill did with one store's snapshot.
 *
 * @param source absent if no copy could be fetched
 * @param passedOver the copies that would have been taken first, had they been good
 */
public record DrillResult(
        StoreId store, Optional<Verification.Intact> source, List<PassedOver> passedOver, List<Stage> stages) {
    public enum Result {
        OK,
        SKIPPED,
        FAILED
    }

    public record Stage(String name, Result result, String detail, Duration took) {}

    static final String BOOT = "boot";

    public static DrillResult cutShort(StoreId store) {
        return new DrillResult(
                store,
                Optional.empty(),
                List.of(),
                List.of(new Stage("drill", Result.FAILED, "it was cut short", Duration.ZERO)));
    }

    public boolean passed() {
        return stages.stream().noneMatch(stage -> stage.result() == Result.FAILED);
    }

    /** Whether a real etcd came up on the data. */
    public boolean booted() {
        return stages.stream().anyMatch(stage -> stage.name().equals(BOOT) && stage.result() == Result.OK);
    }

    public Optional<Contents> contents() {
        return source.flatMap(intact -> intact.pageReport().contents());
    }

    public Duration took() {
        return stages.stream().map(Stage::took).reduce(Duration.ZERO, Duration::plus);
    }
}
