package io.etcdsnapshot.inspect.recover;

import java.util.List;

/**
 * One line of a recovery's plan.
 *
 * @param planned a creation or an overwrite is still to be done; anything else is settled
 * @param needs the objects without which it must not be done
 */
record Action(Fate planned, List<Subject> needs) {
    Subject subject() {
        return planned.subject();
    }

    boolean is(Fate.Result result) {
        return planned.result() == result;
    }
}
