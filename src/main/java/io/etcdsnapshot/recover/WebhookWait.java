package io.etcdsnapshot.recover;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A webhook that has come back in this run takes a while to start. One object asks for all that it has turned away.
 *
 * @param fates as they are by now
 * @param retry takes these actions again, in their order
 */
record WebhookWait(Duration patience, Function<Action, Fate> fates, Consumer<List<Action>> retry, Reporter reporter) {
    private static final Duration POLL = Duration.ofSeconds(1);
    private static final Pattern SILENCE =
            Pattern.compile("failed calling webhook \"[^\"]*\"|conversion webhook for \\S+");

    /** The words with which a refusal names a webhook that did not answer. */
    static Optional<String> silenceIn(String refusal) {
        return SILENCE.matcher(refusal).results().map(MatchResult::group).findFirst();
    }

    /** Returns one action for each webhook that has not answered in time. */
    Collection<Action> outlast(List<Action> actions) {
        long start = System.nanoTime();
        var announced = new HashSet<String>();
        Map<String, Action> scouts = scoutsAmong(actions);
        for (; !scouts.isEmpty() && System.nanoTime() - start < patience.toNanos(); scouts = scoutsAmong(actions)) {
            scouts.keySet().stream()
                    .filter(announced::add)
                    .forEach(webhook -> reporter.info(
                            "Waiting up to " + Text.duration(patience) + " for a webhook to start (" + webhook + ")."));
            Interrupted.sleep(POLL);
            List<Action> sent = List.copyOf(scouts.values());
            retry.accept(sent);
            if (!scoutsAmong(sent).equals(scouts)) {
                retry.accept(actions.stream()
                        .filter(action -> fates.apply(action).isLacking())
                        .toList());
            }
        }
        return scouts.values();
    }

    private Map<String, Action> scoutsAmong(List<Action> actions) {
        var scouts = new TreeMap<String, Action>();
        for (Action action : actions) {
            Fate fate = fates.apply(action);
            if (action.work() != Action.Work.NONE && fate.result() == Fate.Result.FAILED) {
                fate.fault().flatMap(WebhookWait::silenceIn).ifPresent(webhook -> scouts.putIfAbsent(webhook, action));
            }
        }
        return scouts;
    }
}
