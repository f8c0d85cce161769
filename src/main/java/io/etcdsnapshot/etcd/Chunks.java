package io.etcdsnapshot.etcd;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import io.etcd.jetcd.api.SnapshotResponse;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Reads the messages of a snapshot into buffers that are used again. The generated parser copies each blob twice
 * more, and leaves as much garbage as the database is large.
 */
final class Chunks implements MethodDescriptor.Marshaller<Chunks.Chunk> {
    /** etcd's 32 KiB, and the fields around them. */
    private static final int USUAL_SIZE = 33 << 10;

    private static final int BLOB = SnapshotResponse.BLOB_FIELD_NUMBER << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
    private static final int REMAINING =
            SnapshotResponse.REMAINING_BYTES_FIELD_NUMBER << 3 | WireFormat.WIRETYPE_VARINT;

    /**
     * @param blob a view of the buffer, valid until the chunk is recycled
     * @param remaining how many bytes of the database are still to come
     */
    record Chunk(ByteBuffer blob, long remaining) {}

    private final Queue<byte[]> spare = new ConcurrentLinkedQueue<>();

    @Override
    public Chunk parse(InputStream message) {
        try {
            // A gRPC message that is not compressed knows its length.
            int length = message.available();
            byte[] buffer = spare.poll();
            if (buffer == null || buffer.length < length) {
                buffer = new byte[Math.max(length, USUAL_SIZE)];
            }
            return decode(buffer, message.readNBytes(buffer, 0, length));
        } catch (IOException e) {
            throw Status.INTERNAL
                    .withDescription("a message is malformed")
                    .withCause(e)
                    .asRuntimeException();
        }
    }

    private static Chunk decode(byte[] buffer, int length) throws IOException {
        CodedInputStream fields = CodedInputStream.newInstance(buffer, 0, length);
        ByteBuffer blob = ByteBuffer.wrap(buffer, 0, 0);
        long remaining = 0;
        for (int tag; (tag = fields.readTag()) != 0; ) {
            switch (tag) {
                case BLOB -> {
                    int size = fields.readRawVarint32();
                    fields.skipRawBytes(size);
                    blob = ByteBuffer.wrap(buffer, fields.getTotalBytesRead() - size, size);
                }
                case REMAINING -> remaining = fields.readUInt64();
                default -> fields.skipField(tag);
            }
        }
        return new Chunk(blob, remaining);
    }

    void recycle(Chunk chunk) {
        spare.add(chunk.blob().array());
    }

    @Override
    public InputStream stream(Chunk chunk) {
        throw new UnsupportedOperationException("a client only receives chunks");
    }
}
