package io.etcdsnapshot.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A node of a plain etcd that keeps a journal, in this process unless a test needs it to be one of its own. */
public final class JournalNode implements AutoCloseable {
    public final Machine machine = new Machine();
    public final Path snapshots = Programs.newDirectory();
    public final Path journal = snapshots.resolve(".journal");
    public final Path config;

    private final List<Object> flags;
    private Optional<Machine.Running> running = Optional.empty();

    /** @param more lines of its config file */
    public JournalNode(String name, List<Object> etcd, Object more) {
        machine.environment.put("TMPDIR", Programs.newDirectory().toString());
        config = machine.write(
                "config.yaml",
                "distro: etcd\nnode-name: " + name + "\ndir: " + snapshots + "\njournal-flush: 1s\n" + more);
        flags = Programs.words("--config", config, etcd);
    }

    public JournalNode(EtcdServer etcd) {
        this("n1", etcd.flags(), "");
    }

    /** Does not wait for it. */
    public Machine.Running launch(Object... arguments) {
        running = Optional.of(machine.start(flags, "journal", List.of(arguments)));
        return running.get();
    }

    public Machine.Running start(Object... arguments) {
        return launch(arguments).awaitWords("Following etcd at");
    }

    public Tool tool() {
        return Tool.BARE.with(flags);
    }

    public Result stop() {
        Machine.Running stopped = running.orElseThrow();
        running = Optional.empty();
        stopped.task().close();
        return stopped.finish();
    }

    public Result run(Object... arguments) {
        return machine.run(flags, List.of(arguments));
    }

    public List<JsonNode> spans(String store) {
        return run("status", "--store", store, "-o=json")
                .json()
                .at("/journal/0/spans")
                .valueStream()
                .toList();
    }

    /** The reason for each. */
    public List<String> gaps(String store) {
        return spans(store).stream()
                .filter(span -> span.has("reason"))
                .map(span -> span.path("reason").asText())
                .toList();
    }

    /** Waits until a store's newest span has all that etcd has now. */
    public void awaitCaughtUp(String store, EtcdServer etcd) {
        long revision = etcd.revision();
        Programs.await(
                "revision " + revision + " in " + store,
                () -> spans(store).reversed().stream()
                        .limit(1)
                        .anyMatch(span -> span.path("toRevision").asLong() == revision));
    }

    /** Waits until the disk has the mark of some time from now on, and returns that time. */
    public Instant awaitMark() {
        Instant now = Instant.now();
        Programs.await(
                "a mark",
                () -> spans("local").stream()
                        .anyMatch(span -> span.path("kind").asText().equals("exact")
                                && Instant.parse(span.path("to").asText()).isAfter(now)
                                && !span.path("to").equals(span.path("from"))));
        return Instant.parse(spans("local").getLast().path("to").asText());
    }

    public Path download(Object... arguments) {
        Path file = Programs.newDirectory().resolve("moment");
        run("download", "latest", "--to", file, List.of(arguments)).succeeded();
        return file;
    }

    /** Checks that the moment of etcd's present revision has its HashKV. It must not have been compacted since the base. */
    public void assertHolds(EtcdServer etcd, Object... arguments) {
        JsonNode live =
                etcd.ctl("endpoint", "hashkv", "-w=json").succeeded().json().at("/0/HashKV");
        Path moment = download("--at-revision", live.at("/header/revision"), List.of(arguments));
        assertThat(run("verify", moment, "-o=json").succeeded().json().at("/copies/0/hashKV"))
                .isEqualTo(live.path("hash"));
    }

    @Override
    public void close() {
        running.ifPresent(_ -> stop());
    }
}
