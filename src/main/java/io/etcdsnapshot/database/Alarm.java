package io.etcdsnapshot.database;

/** An alarm that etcd has raised, under etcd's own name for it. It is stored in the database, and so in each snapshot. */
public enum Alarm {
    NOSPACE,
    CORRUPT,
    UNRECOGNIZED;

    /** By its number in etcd's protocol, because jetcd's enum lacks CORRUPT. */
    public static Alarm of(long number) {
        return number == 1 ? NOSPACE : number == 2 ? CORRUPT : UNRECOGNIZED;
    }
}
