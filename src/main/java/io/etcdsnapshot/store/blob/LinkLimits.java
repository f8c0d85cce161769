package io.etcdsnapshot.store.blob;

import java.time.Duration;

/**
 * What the operator allows the link to one store.
 *
 * @param idle how long it may be silent; the other waits are measured in this
 * @param total for each request and each upload; zero is no limit
 * @param bytesPerSecond of uploads; zero is no limit
 */
public record LinkLimits(Duration idle, Duration total, long bytesPerSecond) {
    public static final LinkLimits USUAL = new LinkLimits(Duration.ofSeconds(30), Duration.ZERO, 0);

    /** What has left us may lie in buffers for long, so each MiB of a request earns it as much time again. */
    Duration silenceFor(long bytes) {
        return idle.multipliedBy(1 + (bytes >> 20));
    }

    /** How long a transfer waits for a link that has dropped. */
    Duration outage() {
        return idle.multipliedBy(20);
    }

    /** A part that takes longer shows a link that is full. */
    public Duration quickPart() {
        return idle.dividedBy(6);
    }

    public LinkLimits withTotal(Duration other) {
        return new LinkLimits(idle, other, bytesPerSecond);
    }
}
