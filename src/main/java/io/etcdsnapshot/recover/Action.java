package io.etcdsnapshot.recover;

import java.util.List;

/**
 * One line of a recovery's plan.
 *
 * @param planned its fate if all goes well
 * @param needs the objects without which it must not be done
 */
record Action(Work work, Fate planned, List<Subject> needs) {
    enum Work {
        NONE,
        CREATE,
        OVERWRITE,
        /** A claim is there, and waits for a volume that still names its predecessor. */
        REBIND
    }

    static Action settled(Fate fate) {
        return new Action(Work.NONE, fate, List.of());
    }

    Subject subject() {
        return planned.subject();
    }
}
