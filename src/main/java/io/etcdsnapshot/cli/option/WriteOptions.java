package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.recover.rule.Options;
import io.etcdsnapshot.recover.rule.Subject;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import picocli.CommandLine.Option;

/** For the commands that write objects through the API server. */
public final class WriteOptions {
    @Option(
            names = "--accept-unknown-fields",
            description = "Put an object back even if we, or the API server, would have to drop a field of it.")
    @Source(file = InFile.NEVER)
    private boolean acceptUnknownFields;

    @Option(
            names = "--new-volumes",
            description = "Give a claim a new, empty volume if its own is gone, is in use, or is another cluster's.")
    @Source(file = InFile.NEVER)
    private boolean newVolumes;

    @Option(names = "--show-all", description = "Also list the objects that are skipped or unchanged.")
    @Source(file = InFile.NEVER)
    private boolean showAll;

    @Option(
            names = "--api-timeout",
            paramLabel = "DURATION",
            defaultValue = "2m",
            description =
                    "How long to wait for each answer of the API server, for a CRD to be served, and for webhooks to start.")
    @Source(file = InFile.NEVER)
    private Duration patience = Duration.ZERO;

    public Duration patience() {
        if (!patience.isPositive()) {
            throw Failure.usage("--api-timeout must be more than 0", "give a time such as 5m");
        }
        return patience;
    }

    public Options options(boolean dryRun, boolean overwrite, boolean withStatus, Optional<String> cluster) {
        return new Options(dryRun, overwrite, acceptUnknownFields, newVolumes, withStatus, patience, cluster);
    }

    /** The rules have to reckon with changes to the objects that are there. */
    public Options ofARevert() {
        return new Options(false, true, acceptUnknownFields, newVolumes, false, patience, Optional.empty());
    }

    /** The objects that get a line even if there is nothing to say of them. */
    public Predicate<Subject> listed(Set<Subject> named) {
        return subject -> showAll || named.contains(subject);
    }
}
