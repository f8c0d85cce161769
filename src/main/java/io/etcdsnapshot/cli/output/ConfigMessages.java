package io.etcdsnapshot.cli.output;

import io.etcdsnapshot.config.ConfigEvent;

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
            case ConfigEvent.LogFileUnusable(var cause) -> "Going on without --log: " + cause.sentence();
        };
    }

    private ConfigMessages() {}
}
