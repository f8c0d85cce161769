package io.etcdsnapshot.restore;

import io.etcdsnapshot.database.EtcdVersion;
import io.etcdsnapshot.distribution.RestoreTarget;
import io.etcdsnapshot.read.SnapshotFilter;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the operator has asked for.
 *
 * @param snapshot empty for a rejoin
 * @param bump empty for the default
 * @param words those of the command that say what is to be restored and how
 * @param config the file that was given as {@code --config}
 * @param passOn the flags that another member's command should have too
 */
public record RestoreRequest(
        Optional<String> snapshot,
        SnapshotFilter wanted,
        Optional<Long> bump,
        InitialCluster.Choice members,
        RestoreTarget.Options options,
        Optional<EtcdVersion> version,
        boolean acceptsUnreadableSecrets,
        boolean dryRun,
        String words,
        Optional<Path> config,
        List<String> passOn) {
    RestoreRequest with(RestoreTarget.Options other, List<String> alsoPassOn) {
        return with(other, members, alsoPassOn);
    }

    RestoreRequest as(Optional<String> member) {
        return with(options, new InitialCluster.Choice(member, members.single(), members.initialCluster()), List.of());
    }

    private RestoreRequest with(RestoreTarget.Options other, InitialCluster.Choice choice, List<String> alsoPassOn) {
        return new RestoreRequest(
                snapshot,
                wanted,
                bump,
                choice,
                other,
                version,
                acceptsUnreadableSecrets,
                dryRun,
                words,
                config,
                Stream.concat(passOn.stream(), alsoPassOn.stream()).distinct().toList());
    }
}
