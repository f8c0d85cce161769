package io.etcdsnapshot.os;

import com.oracle.svm.core.annotate.Substitute;
import com.oracle.svm.core.annotate.TargetClass;
import io.etcdsnapshot.base.Digests;
import java.security.MessageDigest;
import java.util.Objects;
import org.graalvm.nativeimage.PinnedObject;
import org.graalvm.nativeimage.c.function.CFunction;
import org.graalvm.nativeimage.c.function.CLibrary;
import org.graalvm.nativeimage.c.type.CCharPointer;

/**
 * OpenSSL's SHA-256, which a native image links in place of the JDK's. An image is compiled for the oldest processor that it may meet,
 * whereas OpenSSL finds the SHA instructions at run time. A JVM never loads this class.
 */
final class ImageSha256 extends MessageDigest implements Cloneable {
    private static final int LENGTH = 32;

    /** A {@code SHA256_CTX}, which holds no pointer, and so can be moved and copied. */
    private byte[] context = new byte[112];

    ImageSha256() {
        super("SHA-256");
        engineReset();
    }

    @Override
    protected int engineGetDigestLength() {
        return LENGTH;
    }

    @Override
    protected void engineReset() {
        try (var state = PinnedObject.create(context)) {
            var _ = Crypto.init(state.addressOfArrayElement(0));
        }
    }

    @Override
    protected void engineUpdate(byte input) {
        engineUpdate(new byte[] {input}, 0, 1);
    }

    @Override
    protected void engineUpdate(byte[] input, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, input.length);
        try (var state = PinnedObject.create(context);
                var bytes = PinnedObject.create(input)) {
            var _ = Crypto.update(state.addressOfArrayElement(0), bytes.addressOfArrayElement(offset), length);
        }
    }

    @Override
    protected byte[] engineDigest() {
        byte[] digest = new byte[LENGTH];
        try (var state = PinnedObject.create(context);
                var bytes = PinnedObject.create(digest)) {
            var _ = Crypto.finish(bytes.addressOfArrayElement(0), state.addressOfArrayElement(0));
        }
        engineReset();
        return digest;
    }

    @Override
    public Object clone() throws CloneNotSupportedException {
        var copy = (ImageSha256) super.clone();
        copy.context = context.clone();
        return copy;
    }

    @TargetClass(Digests.class)
    static final class InDigests {
        @Substitute
        static MessageDigest sha256() {
            return new ImageSha256();
        }

        private InDigests() {}
    }

    /** These older calls need no provider to be started, and bring only the hash itself into the binary. */
    @CLibrary(value = "crypto", requireStatic = true)
    static final class Crypto {
        @CFunction("SHA256_Init")
        static native int init(CCharPointer context);

        @CFunction("SHA256_Update")
        static native int update(CCharPointer context, CCharPointer bytes, long length);

        @CFunction("SHA256_Final")
        static native int finish(CCharPointer digest, CCharPointer context);

        private Crypto() {}
    }
}
