package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.option.Restrictions;
import io.etcdsnapshot.kube.KubeApi;
import io.etcdsnapshot.os.Host;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Command;

/** One command of the tree. Its {@code header} is its summary, and its {@code footer} holds its examples. */
public interface Subcommand {
    default String name() {
        return declaration().name();
    }

    default Command declaration() {
        return getClass().getAnnotation(Command.class);
    }

    /** These decide which of the shared options its help shows. */
    Set<Concern> concerns();

    /** Whether this run is refused on a machine that has no store at all. */
    default boolean usesStores() {
        return true;
    }

    default Restrictions restrictions() {
        return Restrictions.DO_NOT_APPLY;
    }

    default StoreChoice stores() {
        return StoreChoice.ALL;
    }

    /** How long it waits for each answer of the API server. */
    default Duration apiLimit() {
        return KubeApi.BRIEFLY;
    }

    /** Its SNAPSHOT operands. One that is a file can be read on any machine. */
    default List<String> snapshots() {
        return List.of();
    }

    /** Whether each of its SNAPSHOT operands may be of a time of its own. For any other, {@code latest@TIME} stands for {@code --at}. */
    default boolean takesSeveralMoments() {
        return false;
    }

    /** Whether the words after {@code --} are another program's. The {@code --} is then one of its operands. */
    default boolean takesACommand() {
        return false;
    }

    /** The flags that follow from its operands, unless they are given. */
    default Map<String, String> impliedFlags(Map<String, String> given, List<String> operands, Host host) {
        return Map.of();
    }

    /** What to do instead of giving operands, if it takes none. */
    default String adviceOn(List<String> strays) {
        return "a switch takes its value after =, as in --s3=false";
    }

    /** The command's own options and operands are in its fields by now. */
    Conclusion run(Invocation call);

    /** Work that its run has left, which changes nothing of how that went, so monitors need not wait for it. */
    default Optional<Runnable> followUp() {
        return Optional.empty();
    }
}
