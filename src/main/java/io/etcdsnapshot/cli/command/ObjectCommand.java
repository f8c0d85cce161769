package io.etcdsnapshot.cli.command;

import static java.util.stream.Collectors.toMap;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.option.AtOption;
import io.etcdsnapshot.cli.option.ClusterOption;
import io.etcdsnapshot.cli.option.DecryptionOption;
import io.etcdsnapshot.cli.option.DeletedOption;
import io.etcdsnapshot.cli.option.MomentOptions;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.inspect.Gaps;
import io.etcdsnapshot.inspect.Snapshots;
import io.etcdsnapshot.kube.object.Reading;
import io.etcdsnapshot.kube.object.Undecodable;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;

/** What the commands that look inside a snapshot share: how they find it, and how they tell of what they could not read. */
abstract class ObjectCommand implements Subcommand {
    static final Set<Concern> CONCERNS =
            Set.of(Concern.SERIES, Concern.FREE_SPACE, Concern.IDENTITY, Concern.TOKEN, Concern.JOURNAL);

    @Mixin
    private final StoreOption store = new StoreOption();

    @Mixin
    private final DeletedOption deleted = new DeletedOption();

    @Mixin
    final ClusterOption cluster = new ClusterOption();

    @Mixin
    private final AtOption at;

    @Mixin
    private final DecryptionOption decryption = new DecryptionOption();

    ObjectCommand() {
        this(new MomentOptions());
    }

    ObjectCommand(AtOption at) {
        this.at = at;
    }

    @Override
    public StoreChoice stores() {
        return StoreChoice.toRead(deleted);
    }

    @Override
    public Set<Concern> concerns() {
        return CONCERNS;
    }

    final Snapshots snapshots(Invocation call) {
        return call.wiring().snapshots(call.wanted(store, cluster, at), decryption.file());
    }

    /** Warns of the fields that were left out. */
    static void warnOfOmissions(Gaps gaps, Invocation call) {
        for (Gaps.Omission omission : gaps.omissions()) {
            call.console()
                    .warn(omission.first()
                            + (omission.count() == 1
                                    ? " has "
                                    : " and " + Text.count(omission.count() - 1, "other object") + " have ")
                            + omission.fields() + ". That is left out.");
        }
    }

    /** Each value is named. The advice is given once for each reason, with the last of them. */
    static List<Failure> failuresIn(Gaps gaps, List<Failure> others) {
        List<Reading.Unreadable> values = gaps.unreadable();
        Map<Undecodable.Reason, Reading.Unreadable> last =
                values.stream().collect(toMap(Reading.Unreadable::reason, value -> value, (_, later) -> later));
        return Stream.concat(
                        others.stream(),
                        values.stream()
                                .map(value -> last.containsValue(value)
                                        ? value.failure()
                                        : Failure.of(value.failure().problem())))
                .toList();
    }
}
