package io.etcdsnapshot.testbed;

import java.nio.file.Path;
import java.util.Map;

/** A directory that is mounted through FUSE, in a namespace of its own, and whose server can be made to hang at a system call. */
public final class FuseShare implements AutoCloseable {
    private final Programs.Running holder;
    private final Path gate = Programs.newDirectory().resolve("gate");

    /** The shell becomes the tracer, since only an ancestor may be one. */
    public FuseShare(Path behind, Path mountPoint) {
        holder = Programs.start(
                Map.of(),
                Programs.words(
                        "unshare", "--user", "--map-root-user", "--mount", "sh", "-ec", """
                bindfs -f --no-allow-other -o attr_timeout=0,entry_timeout=0 "$0" "$1" &
                until grep -q " $1 " /proc/self/mounts; do kill -0 $!; sleep 0.05; done
                echo $!
                until [ -s "$2" ]; do sleep 0.05; done
                exec strace -f -o /dev/null -p $! -e "trace=$(cat "$2")" -e "inject=$(cat "$2"):delay_enter=600s"
                """, behind, mountPoint, gate));
        Programs.awaitServer(holder, () -> Programs.read(holder.out()).endsWith("\n"));
    }

    private String server() {
        return Programs.read(holder.out()).strip();
    }

    /** The program, where the share is mounted. */
    public Tool around(Tool tool) {
        return tool.under("nsenter", "--user", "--mount", "--preserve-credentials", "--target", server());
    }

    /** The calls are named as for strace. */
    public void hangAt(String calls) {
        Programs.write(gate, calls);
        Programs.awaitServer(holder, () -> holder.errors().contains("attached"));
    }

    public void resume() {
        holder.signal("TERM").process().onExit().join();
    }

    @Override
    public void close() {
        ProcessHandle.of(Long.parseLong(server())).ifPresent(ProcessHandle::destroyForcibly);
        holder.close();
    }
}
