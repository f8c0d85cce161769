package io.etcdsnapshot.os;

import com.oracle.svm.core.annotate.Substitute;
import com.oracle.svm.core.annotate.TargetClass;
import org.graalvm.nativeimage.PinnedObject;
import org.graalvm.nativeimage.c.function.CFunction;
import org.graalvm.nativeimage.c.type.CCharPointer;
import org.graalvm.nativeimage.c.type.CIntPointer;
import org.graalvm.nativeimage.c.type.CLongPointer;
import org.graalvm.nativeimage.c.type.CShortPointer;
import org.graalvm.nativeimage.c.type.CTypeConversion;

/** Takes the place of {@link Libc} in a native image, where the calls are linked directly. A JVM never loads it. */
@TargetClass(Libc.class)
@Substitute
final class ImageLibc {
    @Substitute
    static int open(String path, int flags, int mode) {
        try (var name = CTypeConversion.toCString(path)) {
            return C.orErrno(C.open(name.get(), flags, mode));
        }
    }

    @Substitute
    static int linkat(int fromDirectory, String from, int toDirectory, String to, int flags) {
        try (var source = CTypeConversion.toCString(from);
                var target = CTypeConversion.toCString(to)) {
            return C.orErrno(C.linkat(fromDirectory, source.get(), toDirectory, target.get(), flags));
        }
    }

    @Substitute
    static int flock(int fd, int operation) {
        return C.orErrno(C.flock(fd, operation));
    }

    @Substitute
    static int syncFileRange(int fd, long offset, long length, int flags) {
        return C.orErrno(C.syncFileRange(fd, offset, length, flags));
    }

    @Substitute
    static int statvfs(String path, long[] result) {
        try (var name = CTypeConversion.toCString(path);
                var words = PinnedObject.create(result)) {
            return C.orErrno(C.statvfs(name.get(), words.addressOfArrayElement(0)));
        }
    }

    @Substitute
    static int lgetxattr(String path, String name, byte[] value) {
        try (var file = CTypeConversion.toCString(path);
                var attribute = CTypeConversion.toCString(name);
                var bytes = PinnedObject.create(value)) {
            return C.orErrno(C.lgetxattr(file.get(), attribute.get(), bytes.addressOfArrayElement(0), value.length));
        }
    }

    @Substitute
    static int lsetxattr(String path, String name, byte[] value) {
        try (var file = CTypeConversion.toCString(path);
                var attribute = CTypeConversion.toCString(name);
                var bytes = PinnedObject.create(value)) {
            return C.orErrno(C.lsetxattr(file.get(), attribute.get(), bytes.addressOfArrayElement(0), value.length, 0));
        }
    }

    @Substitute
    static int ioctl(int fd, long request, short[] result) {
        try (var words = PinnedObject.create(result)) {
            return C.orErrno(C.ioctl(fd, request, words.addressOfArrayElement(0)));
        }
    }

    @Substitute
    static int close(int fd) {
        return C.orErrno(C.close(fd));
    }

    @Substitute
    static void ignoreSignal(int number) {
        var _ = C.signal(number, Libc.SIG_IGN);
    }

    @Substitute
    static void kill(long pid, int signal) {
        var _ = C.kill((int) pid, signal);
    }

    @Substitute
    static void exit(int code) {
        C.exit(code);
    }

    /** The calls whose errno matters make no thread transition, which could overwrite it. */
    static final class C {
        @CFunction(transition = CFunction.Transition.NO_TRANSITION)
        static native int open(CCharPointer path, int flags, int mode);

        @CFunction(transition = CFunction.Transition.NO_TRANSITION)
        static native int linkat(int fromDirectory, CCharPointer from, int toDirectory, CCharPointer to, int flags);

        @CFunction(transition = CFunction.Transition.NO_TRANSITION)
        static native int flock(int fd, int operation);

        @CFunction(transition = CFunction.Transition.NO_TRANSITION)
        static native int lgetxattr(CCharPointer path, CCharPointer name, CCharPointer value, long size);

        @CFunction(transition = CFunction.Transition.NO_TRANSITION)
        static native int lsetxattr(CCharPointer path, CCharPointer name, CCharPointer value, long size, int flags);

        @CFunction("sync_file_range")
        static native int syncFileRange(int fd, long offset, long length, int flags);

        @CFunction
        static native int statvfs(CCharPointer path, CLongPointer result);

        @CFunction
        static native int ioctl(int fd, long request, CShortPointer result);

        @CFunction
        static native int close(int fd);

        @CFunction
        static native long signal(int number, long handler);

        @CFunction
        static native int kill(int pid, int signal);

        @CFunction(value = "__errno_location", transition = CFunction.Transition.NO_TRANSITION)
        static native CIntPointer errno();

        @CFunction("_exit")
        static native void exit(int code);

        static int orErrno(int result) {
            return result < 0 ? -errno().read() : result;
        }

        private C() {}
    }

    private ImageLibc() {}
}
