package io.etcdsnapshot.etcd;

/** An alarm that etcd has raised, under etcd's own name for it. */
public enum Alarm {
    NOSPACE,
    CORRUPT,
    UNRECOGNIZED;

    /** By its number in etcd's protocol, because jetcd's enum lacks CORRUPT. */
    static Alarm of(int number) {
        return switch (number) {
            case 1 -> NOSPACE;
            case 2 -> CORRUPT;
            default -> UNRECOGNIZED;
        };
    }
}
