package io.etcdsnapshot.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.MethodHandle;

/**
 * Bare libc calls. Each returns the call's result, or the negated {@code errno}. A native image replaces this class
 * with {@link ImageLibc}.
 */
@SuppressWarnings("restricted")
final class Libc {
    static final long SIG_IGN = 1;

    private static final StructLayout CALL_STATE = Linker.Option.captureStateLayout();
    private static final long ERRNO = CALL_STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));

    // Each distinct signature costs start-up time. Linux on amd64 and arm64 passes ints and pointers alike in
    // 64-bit registers and ignores spare ones, so one signature serves every call here.
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
                    Linker.Option.captureCallState("errno"));

    static int open(String path, int flags, int mode) {
        try (Arena arena = Arena.ofConfined()) {
            return call("open", arena.allocateFrom(path).address(), flags, mode, 0, 0);
        }
    }

    static int linkat(int fromDirectory, String from, int toDirectory, String to, int flags) {
        try (Arena arena = Arena.ofConfined()) {
            return call(
                    "linkat",
                    fromDirectory,
                    arena.allocateFrom(from).address(),
                    toDirectory,
                    arena.allocateFrom(to).address(),
                    flags);
        }
    }

    static int flock(int fd, int operation) {
        return call("flock", fd, operation, 0, 0, 0);
    }

    static int syncFileRange(int fd, long offset, long length, int flags) {
        return call("sync_file_range", fd, offset, length, flags, 0);
    }

    static int statvfs(String path, long[] result) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment words = arena.allocate(JAVA_LONG, result.length);
            int status = call("statvfs", arena.allocateFrom(path).address(), words.address(), 0, 0, 0);
            MemorySegment.copy(words, JAVA_LONG, 0, result, 0, result.length);
            return status;
        }
    }

    static int lgetxattr(String path, String name, byte[] value) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment bytes = arena.allocate(value.length);
            int length = call(
                    "lgetxattr",
                    arena.allocateFrom(path).address(),
                    arena.allocateFrom(name).address(),
                    bytes.address(),
                    value.length,
                    0);
            MemorySegment.ofArray(value).copyFrom(bytes);
            return length;
        }
    }

    static int lsetxattr(String path, String name, byte[] value) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment bytes = arena.allocate(value.length).copyFrom(MemorySegment.ofArray(value));
            return call(
                    "lsetxattr",
                    arena.allocateFrom(path).address(),
                    arena.allocateFrom(name).address(),
                    bytes.address(),
                    value.length,
                    0);
        }
    }

    static int ioctl(int fd, long request, short[] result) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment words = arena.allocate(JAVA_SHORT, result.length);
            int status = call("ioctl", fd, request, words.address(), 0, 0);
            MemorySegment.copy(words, JAVA_SHORT, 0, result, 0, result.length);
            return status;
        }
    }

    static int close(int fd) {
        return call("close", fd, 0, 0, 0, 0);
    }

    static void ignoreSignal(int number) {
        call("signal", number, SIG_IGN, 0, 0, 0);
    }

    static void kill(long pid, int signal) {
        call("kill", pid, signal, 0, 0, 0);
    }

    static void exit(int code) {
        call("_exit", code, 0, 0, 0, 0);
    }

    private static int call(String name, long a, long b, long c, long d, long e) {
        MemorySegment function = Linker.nativeLinker().defaultLookup().findOrThrow(name);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(CALL_STATE);
            int result = (int) CALL.invokeExact(function, state, a, b, c, d, e);
            return result < 0 ? -state.get(JAVA_INT, ERRNO) : result;
        } catch (Throwable unexpected) {
            throw new IllegalStateException("cannot call " + name, unexpected);
        }
    }

    private Libc() {}
}
