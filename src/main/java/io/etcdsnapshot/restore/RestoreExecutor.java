package io.etcdsnapshot.restore;

import io.etcdsnapshot.backup.WaitLimit;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Symptom;
import io.etcdsnapshot.distribution.StaticPods;
import io.etcdsnapshot.distribution.Supervisor;
import io.etcdsnapshot.distribution.SystemdUnit;
import io.etcdsnapshot.etcd.EtcdClient;
import io.etcdsnapshot.os.DirectoryLock;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.Program;
import io.etcdsnapshot.os.Terminal;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Carries a {@link RestoreProgress} out: stops etcd, takes the steps, and starts it. It notes each step, and goes back on a failure. */
public final class RestoreExecutor {
    /** The least time that a server gets to reset or to start. Neither has a limit of its own. */
    private static final Duration PATIENCE = Duration.ofMinutes(15);

    @FunctionalInterface
    interface Preparation {
        void into(Path work) throws IOException;
    }

    private final EtcdClient etcd;
    private final Host host;
    private final Duration limit;
    private final Reporter reporter;

    /** The limit is that of each wait for a lock or for etcd. */
    public RestoreExecutor(EtcdClient etcd, Host host, Duration limit, Reporter reporter) {
        this.etcd = etcd;
        this.host = host;
        this.limit = limit;
        this.reporter = reporter;
    }

    /** Until the note is written, nothing but our own directory has changed. */
    Ending begin(RestoreProgress note, Preparation preparation, Supplier<Program> reset) {
        Path work = WorkDirectory.of(note.site());
        try {
            fileIfOver(work);
            Files.createDirectories(
                    note.kind() == RestoreProgress.Kind.MEMBER ? Trees.parent(note.lockTarget()) : note.lockTarget());
            PrivateFiles.createDirectories(note.lockTarget());
            try (var run = new Run(note, work, reset)) {
                if (RestoreProgress.readIn(work)
                                .filter(other -> WorkDirectory.hasChanges(other, work))
                                .isPresent()
                        || Files.exists(note.kept())) {
                    throw Failure.busy(
                            "another restore has begun on " + note.site().dataDir(), "look at its output");
                }
                run.prepare(preparation);
                return run.forward();
            }
        } catch (IOException e) {
            throw Failure.cannot("write in", work, e);
        }
    }

    /** A restore whose node came up after its command had gone has yet to make way. */
    private void fileIfOver(Path work) throws IOException {
        Optional<RestoreProgress> over =
                RestoreProgress.readIn(work).filter(note -> Served.of(note, work) == Served.YES);
        if (over.isPresent()) {
            try (var run = new Run(over.get(), work, RestoreExecutor::noReset)) {
                var _ = run.unchanged();
                if (over.get().supervisor().isHolding()) {
                    run.start(limit);
                }
                run.finish(Ending.Seen.nothingOf(over.get()).withEtcdServing())
                        .kept()
                        .ifPresent(kept ->
                                reporter.info("The restore of " + over.get().began()
                                        + " had come up by itself. What it replaced is noted in " + kept + "."));
            }
        }
    }

    Ending resume(RestoreProgress note, Path work, Optional<Supplier<Program>> reset) {
        try (var run = new Run(note, work, reset.orElse(RestoreExecutor::noReset))) {
            return run.unchanged().forward();
        } catch (IOException e) {
            throw Failure.cannot("write in", work, e);
        }
    }

    /** @param evenIfServed whether the operator has accepted that the revision falls */
    Ending undo(RestoreProgress note, Path work, boolean evenIfServed) {
        try (var run = new Run(note, work, RestoreExecutor::noReset)) {
            return run.unchanged().backward(true, evenIfServed);
        } catch (IOException e) {
            if (Symptom.DISK_FULL.shows(e)) {
                throw Failure.of(
                        "there is no room to undo the restore in " + work,
                        "free " + Text.bytes(WorkDirectory.roomToUndo(work)) + " on the disk of "
                                + note.site().log()
                                + (note.site().walDir().isPresent() ? " and on that of " + work : "")
                                + ", and run this command again",
                        e);
            }
            throw Failure.cannot("undo the restore in", work, e);
        } catch (Interrupted e) {
            reporter.warn("The undo is unfinished, and etcd may be stopped. Run the same command to finish it.");
            throw e;
        }
    }

    private static Program noReset() {
        throw new IllegalStateException("no step is left to take");
    }

    private Duration patience() {
        return limit.compareTo(PATIENCE) > 0 ? limit : PATIENCE;
    }

    /** One run's hold on the node. Its own directory stays locked throughout, the data only while etcd is stopped. */
    private final class Run implements AutoCloseable {
        private final Path work;
        private final List<Step> steps;
        private final DirectoryLock own;
        private DirectoryLock data;
        private RestoreProgress note;
        private boolean started;

        Run(RestoreProgress note, Path work, Supplier<Program> reset) throws IOException {
            this.note = note;
            this.work = work;
            this.steps = Step.of(note, work, () -> {
                reporter.report(new RestoreEvent.Resetting(WorkDirectory.resetLog(work)));
                Reset.run(reset.get(), work, patience());
            });
            Terminal.outlive();
            this.data = new WaitLimit(limit, reporter).lock(note.lockTarget());
            try {
                PrivateFiles.createDirectories(work);
                this.own = DirectoryLock.tryAcquire(work)
                        .orElseThrow(() -> Failure.busy("another restore is at work in " + work, "wait for it to end"));
            } catch (IOException | RuntimeException e) {
                data.close();
                throw e;
            }
        }

        /** Another run may have moved on while we were asking, or waiting for the lock. */
        Run unchanged() throws IOException {
            if (!RestoreProgress.readIn(work)
                    .map(now -> now.under(note.supervisor()))
                    .equals(Optional.of(note))) {
                if (Trees.entries(work).isEmpty()) {
                    Files.delete(work);
                }
                throw Failure.busy("another run has worked on the restore in " + work, "look at its output");
            }
            if (note.supervisor() instanceof Supervisor.Operator
                    && note.done() < steps.size()
                    && Served.of(note, work) != Served.YES) {
                Reset.endAny(work);
                awaitStop();
            }
            return this;
        }

        void prepare(Preparation preparation) throws IOException {
            Files.deleteIfExists(RestoreProgress.fileIn(work));
            WorkDirectory.removePrepared(work);
            if (!Trees.entries(work).isEmpty()) {
                throw Failure.of(work + " holds files that no restore has noted", "move it away");
            }
            boolean noted = false;
            try {
                preparation.into(work);
                if (note.supervisor() instanceof Supervisor.Operator) {
                    note.site().requireStopped();
                }
                reach(0, false);
                noted = true;
            } finally {
                if (!noted) {
                    Trees.remove(work);
                    Files.deleteIfExists(RestoreProgress.sharedFile(note.site(), note.stamp()));
                }
            }
        }

        Ending forward() throws IOException {
            try {
                try {
                    change();
                    start(patience());
                } catch (IOException e) {
                    throw rollBack(Failure.cannot(
                            "change",
                            e instanceof FileSystemException known && known.getFile() != null ? known.getFile() : work,
                            e));
                } catch (Failure e) {
                    // Moving the files back would now lower a revision that clients have seen.
                    if (started && Served.of(note, work) == Served.YES) {
                        return finish(Ending.Seen.nothingOf(note).with(e));
                    }
                    throw rollBack(e);
                }
                return finish(new StartCheck(etcd, host, limit, reporter).of(note));
            } catch (Interrupted e) {
                reporter.report(new RestoreEvent.LeftUnfinished(work));
                throw e;
            }
        }

        private void change() throws IOException {
            // The last step may have been done, and the node have come up on it, before it was noted.
            if (note.done() < steps.size() && Served.of(note, work) == Served.YES) {
                note = note.in(RestoreProgress.State.underWay(steps.size(), false, note.revision()));
            }
            // After a reboot the kubelet runs again, even if only the start is left.
            if (note.done() < steps.size() || note.supervisor().isHolding()) {
                stop();
            }
            while (note.done() < steps.size()) {
                note.site().requireStopped();
                Step step = steps.get(note.done());
                step.apply();
                reporter.debug("Done: " + step.getClass().getSimpleName());
                reach(note.done() + 1, false);
            }
            WorkDirectory.removeScraps(work);
        }

        private Ending.Restored finish(Ending.Seen seen) throws IOException {
            var oldData = new ArrayList<Path>();
            for (Step step : steps) {
                step.oldData()
                        .map(path -> path.startsWith(work) ? work.relativize(path) : path)
                        .ifPresent(oldData::add);
            }
            WorkDirectory.removePrepared(work);
            note = note.in(new RestoreProgress.State(
                    steps.size(), false, note.state().settled(), seen.serving(), seen.outlived(), oldData));
            note.writeIn(work);
            Path kept = note.kept();
            Trees.move(work, kept);
            if (oldData.isEmpty()) {
                WorkDirectory.removeIfSpent(kept);
            }
            return new Ending.Restored(
                    note,
                    oldData.stream().map(kept::resolve).toList(),
                    oldData.isEmpty() ? Optional.empty() : Optional.of(kept),
                    seen);
        }

        /** Returns the failure to end with. */
        private Failure rollBack(Failure cause) {
            reporter.report(new RestoreEvent.RollingBack(cause));
            Failure second;
            try {
                Ending.Undone undone = backward(false, false);
                undone.trouble().map(RestoreEvent.NotStarted::new).ifPresent(reporter::report);
                String log = undone.kept()
                        .map(WorkDirectory::resetLog)
                        .filter(Files::exists)
                        .map(file -> ", and the reset's output is in " + file)
                        .orElse("");
                return Failure.of(
                        cause.sentence(),
                        "the restore was rolled back" + log
                                + (note.supervisor() instanceof StaticPods
                                        ? ", so start any kubelet that you have stopped"
                                        : ""),
                        cause);
            } catch (IOException e) {
                second = Failure.cannot("move", "the old data back", e);
            } catch (Failure e) {
                second = e;
            }
            return Failure.of(
                    cause.problem() + ", and rolling back failed too (" + second.problem() + ")",
                    "nothing has been deleted; mend that, and run `" + RestoreProgress.undoCommand(work) + "`",
                    cause);
        }

        /** @param asked whether the operator wants it, at some later time */
        Ending.Undone backward(boolean asked, boolean evenIfServed) throws IOException {
            boolean mayHaveRun = asked || started;
            RestoreProgress before = note;
            // On a full disk this fails before anything has been stopped, and after a power cut it shows the direction.
            reach(Math.min(note.done(), steps.size() - 1), true);
            // If etcd could not be stopped, no step was taken, and none needs it stopped to be undone.
            if (before.done() > 0 || steps.getFirst().oldData().isPresent()) {
                if (started) {
                    data = new WaitLimit(limit, reporter).lock(note.lockTarget());
                }
                stop();
            }
            if (!evenIfServed && Served.of(before, work) == Served.YES) {
                before.writeIn(work);
                start(limit);
                throw Failure.of(
                        "etcd has served the restored data meanwhile, so the old files stay where they are",
                        "run this command again, which then restores them");
            }
            for (int step = Math.min(note.done(), steps.size() - 1); step >= 0; step--) {
                reach(step, true);
                steps.get(step).undo();
                reporter.debug("Undone: " + steps.get(step).getClass().getSimpleName());
            }
            boolean wanted = !(note.supervisor() instanceof SystemdUnit unit)
                    || unit.wasActive()
                    || (asked
                            && (Files.exists(note.site().member())
                                    || note.onSqlite().hadFile()));
            Optional<Failure> trouble = Optional.empty();
            try {
                if (wanted) {
                    start(limit);
                }
            } catch (Failure e) {
                trouble = Optional.of(e);
            }
            // One rename ends it, so that nothing half cleared is ever taken for a restore that could be finished.
            Path undone = note.undone(work);
            Trees.move(work, undone);
            Files.delete(RestoreProgress.fileIn(undone));
            Files.deleteIfExists(RestoreProgress.sharedFile(note.site(), note.stamp()));
            if (mayHaveRun) {
                WorkDirectory.removeScraps(undone);
            } else {
                WorkDirectory.removePrepared(undone);
            }
            return new Ending.Undone(
                    note, WorkDirectory.removeIfSpent(undone) ? Optional.empty() : Optional.of(undone), trouble);
        }

        private void stop() throws IOException {
            reporter.report(new RestoreEvent.Stopping(note.supervisor()));
            Reset.endAny(work);
            note.supervisor().stop(note.site(), host);
            awaitStop();
        }

        private void awaitStop() {
            var wait = new WaitLimit(limit, reporter);
            if (note.site().isInUse()) {
                wait.awaitEndOf(
                        note.site()::isInUse,
                        new RestoreEvent.Waiting(
                                note.site().isEtcdRunning() ? "etcd to stop" : "the server to stop", limit));
            }
            note.site().requireStopped();
        }

        /** A starting server may wait for the lock. */
        private void start(Duration within) throws IOException {
            data.close();
            started = true;
            reporter.report(new RestoreEvent.Starting(note.supervisor()));
            note.supervisor().start(host, within);
        }

        private void reach(int step, boolean undoing) throws IOException {
            long settled = step == steps.size()
                    ? Served.withoutClients(note)
                    : note.state().settled();
            note = note.in(RestoreProgress.State.underWay(step, undoing, settled));
            note.writeIn(work);
            reporter.debug("Noted: " + step + " of " + steps.size() + " steps");
        }

        @Override
        public void close() {
            try (own) {
                data.close();
            }
        }
    }
}
