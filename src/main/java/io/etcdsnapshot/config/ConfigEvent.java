package io.etcdsnapshot.config;

import io.etcdsnapshot.base.Event;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.ServerConfig;
import io.etcdsnapshot.retention.KeepRule;
import java.time.Duration;

/** A setting that is not used as it was given. */
public sealed interface ConfigEvent extends Event {
    /** As for a server, the Secret is all or nothing, and {@code flag} is set beside it. */
    record SecretIgnored(String secret, String flag, String origin) implements ConfigEvent {}

    record SecretKeyUnreadable(String secret, String key) implements ConfigEvent {}

    record CaConfigMapMissing(String configMap) implements ConfigEvent {}

    record FileMissing(ServerConfig.Missing missing) implements ConfigEvent {}

    record MonthsNotMinutes(KeepRule.Within span) implements ConfigEvent {}

    record S3IsOff(String flag, String origin) implements ConfigEvent {}

    /** The fault names the key and its place. */
    record KeyIgnored(String fault) implements ConfigEvent {}

    record DocumentIgnored(String origin) implements ConfigEvent {}

    record LockInMinutes(Duration period, String origin) implements ConfigEvent {}

    record OwnFileUnusable(Failure cause) implements ConfigEvent {}

    /** The {@code s3} store encrypts. */
    record ServerCannotRestore() implements ConfigEvent {}

    /** S3 is off, and the operator may believe that the named stores inherit its encryption. */
    record EncryptsNothing(String origin) implements ConfigEvent {}

    record LogFileUnusable(Failure cause) implements ConfigEvent {}
}
