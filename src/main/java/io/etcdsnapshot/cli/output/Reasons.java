package io.etcdsnapshot.cli.output;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.retention.KeepRule;
import io.etcdsnapshot.retention.Reason;
import io.etcdsnapshot.retention.Retention;
import java.util.Locale;

/** Retention's rules and reasons in words. The reasons are part of what {@code prune} prints. */
public final class Reasons {
    public static String of(Decision decision) {
        return decision.reasons().stream().map(Reasons::of).collect(joining(", "));
    }

    private static String of(Reason reason) {
        return switch (reason) {
            case Reason.ChosenBy(KeepRule.Newest(int count)) -> count == 1 ? "the newest" : "among the newest " + count;
            case Reason.ChosenBy(KeepRule.Last _) -> "last";
            case Reason.ChosenBy(KeepRule.Within within) -> "within " + within.text();
            case Reason.ChosenBy(KeepRule.Calendar calendar) -> of(calendar.cadence());
            case Reason.Oldest(var cadence) -> "oldest " + of(cadence);
            case Reason.AmongGood(var inner) -> of(inner) + " if damaged and suspect ones are not counted";
            case Reason.Beyond(var retention) -> "beyond " + rules(retention);
            case Reason.Exempt.PRUNING_IS_OFF -> "pruning is off";
            case Reason.Exempt.FROM_THE_FUTURE -> "dated in the future";
            case Reason.Exempt.JUST_SAVED -> "just saved";
            case Reason.Exempt.NOT_COMPARED_WITH -> "the later ones could not be compared with it";
            case Reason.Exempt.HAS_KEYS -> "the newest that has the node's keys";
            case Reason.Exempt.WITNESS_OF_A_CLONE -> "shows that a clone has run beside this cluster";
            case Reason.Exempt.LINK -> "a link, which is not counted";
            case Reason.Exempt.LINKED_TO -> "a link leads to it";
            case Reason.Exempt.SUMMARY_ILLEGIBLE -> "its summary cannot be read";
            case Reason.Exempt.UNREAD -> "could not be read, so it may be another cluster's";
            case Reason.Exempt.NOT_EXAMINED -> "could not be read, and may be the last good one";
            case Reason.Exempt.OF_UNKNOWN_CLUSTER -> "nothing shows that it is this cluster's";
            case Reason.Exempt.OTHER_CLUSTER -> "another cluster's";
            case Reason.Exempt.MAYBE_OTHER_CLUSTER -> "marked by a cluster that may not be this one";
        };
    }

    /** The rules as they are configured, such as {@code retention=5 keep-daily=7}. */
    static String rules(Retention retention) {
        return retention.rules().stream().map(Reasons::setting).collect(joining(" "));
    }

    private static String setting(KeepRule rule) {
        return switch (rule) {
            case KeepRule.Newest(int count) -> "retention=" + count;
            case KeepRule.Within within -> "keep-within=" + within.text();
            case KeepRule.Last(int count) -> "keep-last=" + of(count);
            case KeepRule.Calendar(var cadence, int count) -> "keep-" + of(cadence) + "=" + of(count);
        };
    }

    private static String of(int count) {
        return count == KeepRule.UNLIMITED ? "unlimited" : Integer.toString(count);
    }

    private static String of(KeepRule.Cadence cadence) {
        return cadence.name().toLowerCase(Locale.ROOT);
    }

    private Reasons() {}
}
