package io.etcdsnapshot.drill;

import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.read.PassedOver;
import io.etcdsnapshot.snapshot.CheckResult;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.StoreId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What a drill did with one store's snapshot.
 *
 * @param source absent if no copy could be fetched
 * @param misused whether it has failed for wrong usage
 * @param passedOver the copies that would have been taken first, had they been good
 */
public record DrillResult(
        StoreId store,
        Optional<Verification.Intact> source,
        boolean misused,
        List<PassedOver> passedOver,
        List<Stage> stages) {
    public enum Result {
        OK,
        SKIPPED,
        FAILED
    }

    public record Stage(String name, Result result, String detail, Duration took) {}

    static final String BOOT = "boot";

    static DrillResult cutShort(StoreId store) {
        return new DrillResult(
                store,
                Optional.empty(),
                false,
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

    Origin origin() {
        return source.map(intact -> intact.summary().origin()).orElse(Origin.UNKNOWN);
    }

    CheckResult asEvidence(Instant time, String node) {
        String finding = stages.stream()
                .filter(stage -> stage.result() == Result.FAILED)
                .map(stage -> "it failed at " + stage.name())
                .findFirst()
                .orElse(booted() ? "an etcd started on it" : "no etcd was started on it");
        return new CheckResult(
                time,
                CheckResult.Kind.DRILL,
                !passed()
                        ? CheckResult.Outcome.FAILED
                        : booted() ? CheckResult.Outcome.PASSED : CheckResult.Outcome.PARTIAL,
                origin().cluster().label().orElse(""),
                origin().etcd().id(),
                node,
                source.map(intact -> intact.copy().name() + ": ").orElse("") + finding);
    }

    public Optional<Contents> contents() {
        return source.flatMap(intact -> intact.pageReport().contents());
    }

    public Duration took() {
        return stages.stream().map(Stage::took).reduce(Duration.ZERO, Duration::plus);
    }
}
