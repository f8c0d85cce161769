package io.etcdsnapshot.recover;

import io.etcdsnapshot.recover.rule.Rank;
import io.etcdsnapshot.recover.rule.Rules;
import io.etcdsnapshot.recover.rule.Subject;
import java.util.List;
import java.util.stream.Stream;

/**
 * One line of a recovery's plan.
 *
 * @param planned its fate if all goes well
 * @param holders its namespace and its definition, if the snapshot has them
 * @param needs the other objects without which it must not be written
 * @param brings those that merely come along
 */
record Action(Work work, Fate planned, List<Subject> holders, List<Subject> needs, List<Subject> brings) {
    enum Work {
        NONE,
        CREATE,
        OVERWRITE,
        /** It is there, but lacks its volume, its status, or what a run that was cut short had yet to give it. */
        COMPLETE
    }

    static Action settled(Fate fate) {
        return settled(fate, List.of());
    }

    static Action settled(Fate fate, List<Subject> holders) {
        return new Action(Work.NONE, fate, holders, List.of(), List.of());
    }

    Subject subject() {
        return planned.subject();
    }

    Rank rank() {
        return Rules.of(subject().kind()).rank();
    }

    Stream<Subject> companions() {
        return Stream.of(holders, needs, brings).flatMap(List::stream);
    }
}
