package io.etcdsnapshot.tls;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.stream.Stream;

/** The little of ASN.1's binary form that keys and certificates need, for which the JDK has no public class. */
final class Der {
    static final int INTEGER = 0x02;
    static final int BIT_STRING = 0x03;
    static final int OCTET_STRING = 0x04;
    static final int GENERALIZED_TIME = 0x18;
    static final int UTC_TIME = 0x17;
    static final int SEQUENCE = 0x30;

    /** The content of the first field with this tag in a sequence. */
    static byte[] field(byte[] sequence, int tag) {
        ByteBuffer in = ByteBuffer.wrap(sequence);
        in.get();
        length(in);
        while (true) {
            int found = Byte.toUnsignedInt(in.get());
            byte[] content = new byte[length(in)];
            in.get(content);
            if (found == tag) {
                return content;
            }
        }
    }

    static int length(ByteBuffer in) {
        int first = Byte.toUnsignedInt(in.get());
        return switch (first) {
            case 0x81 -> Byte.toUnsignedInt(in.get());
            case 0x82 -> Short.toUnsignedInt(in.getShort());
            default -> first;
        };
    }

    static byte[] element(int tag, byte[]... parts) {
        int length = Stream.of(parts).mapToInt(part -> part.length).sum();
        var out = new ByteArrayOutputStream();
        out.write(tag);
        if (length > 0xff) {
            out.write(0x82);
            out.write(length >> 8);
        } else if (length > 0x7f) {
            out.write(0x81);
        }
        out.write(length);
        Stream.of(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }

    private Der() {}
}
