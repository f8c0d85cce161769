package io.etcdsnapshot.cli.output;

import io.etcdsnapshot.config.ConfigEvent;
import io.etcdsnapshot.retention.KeepRule;
import io.etcdsnapshot.text.Text;
import java.time.Period;

/** The warnings about settings. */
final class ConfigMessages {
    static String of(ConfigEvent event) {
        return switch (event) {
            case ConfigEvent.SecretIgnored(var secret, var flag, var origin) ->
                "Ignoring the S3 config Secret " + secret + ", because " + flag + " is set too (" + origin + ").";
            case ConfigEvent.SecretKeyUnreadable(var secret, var key) ->
                "Ignoring " + key + " in the Secret kube-system/" + secret + ", because its value cannot be read.";
            case ConfigEvent.CaConfigMapMissing(var name) ->
                "The ConfigMap kube-system/" + name + ", which should hold the S3 CA, does not exist.";
            case ConfigEvent.FileMissing(var missing) ->
                "The config file " + missing.file() + ", which " + missing.namedBy()
                        + " names, does not exist. Until it does, the default retention is 0, which prunes nothing.";
            case ConfigEvent.MonthsNotMinutes(var span) ->
                "In --keep-within " + span.text() + ", m means "
                        + Text.count(span.days().getMonths(), "month") + ", not minutes. Give whole hours, or write "
                        + largestFirst(span) + " if you mean months.";
            case ConfigEvent.S3IsOff(var flag, var origin) ->
                "S3 is off, although " + flag + " is set (" + origin
                        + "). Add --s3 to use it, or --s3=false to do without this warning.";
            case ConfigEvent.KeyIgnored(var fault) -> "The key " + fault + ".";
            case ConfigEvent.DocumentIgnored(var origin) ->
                "All that follows the --- in " + origin + " is ignored. Take that line out.";
            case ConfigEvent.LockInMinutes(var period, var origin) ->
                "In s3-lock (" + origin + "), m means minutes, so copies are locked for " + Text.duration(period)
                        + " only. Write months as days, such as 90d.";
            case ConfigEvent.OwnFileUnusable(var cause) ->
                "Going on without any stores of our own config file: " + cause.sentence();
            case ConfigEvent.ServerCannotRestore() ->
                "Our copies in the s3 store are encrypted, so a k3s or RKE2 server cannot restore them itself; use `etcd-snapshot restore --identity FILE`. What a server uploads there is not encrypted.";
            case ConfigEvent.EncryptsNothing(var origin) ->
                "--encrypt-to (" + origin
                        + ") encrypts nothing, because it applies only to the s3 store, which is off. Give each named store an encrypt-to of its own.";
            case ConfigEvent.LogFileUnusable(var cause) -> "Going on without --log: " + cause.sentence();
        };
    }

    private static String largestFirst(KeepRule.Within span) {
        Period days = span.days().normalized();
        return (days.getYears() + "y" + days.getMonths() + "m" + days.getDays() + "d"
                        + span.hours().toHours() + "h")
                .replaceAll("(?<!\\d)0[ymdh]", "");
    }

    private ConfigMessages() {}
}
