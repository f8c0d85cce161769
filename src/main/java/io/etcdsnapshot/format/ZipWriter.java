package io.etcdsnapshot.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;

/**
 * Writes a zip as a server does: one deflated entry with mode 0600. It only ever appends, so the start of the file
 * can be uploaded while the end is being made. The JDK's writer can neither set a mode nor use several cores.
 */
final class ZipWriter extends OutputStream {
    private static final int SIZES_FOLLOW_DATA = 1 << 3;
    private static final int UTF8_NAME = 1 << 11;
    private static final int MADE_ON_UNIX = 3 << 8;
    private static final int REGULAR_FILE_0600 = 0100600 << 16;
    private static final short UNIX_TIME_FIELD = 0x5455;

    private final OutputStream out;
    private final byte[] name;
    private final Instant time;
    private final boolean zip64;
    private final long headerLength;
    private final ParallelDeflater deflater;
    private final CRC32 crc = new CRC32();
    private long size;

    /** The header comes first, so {@code expectedSize} must settle whether the sizes need ZIP64. */
    ZipWriter(OutputStream out, String name, Instant time, long expectedSize) throws IOException {
        this.out = out;
        this.name = name.getBytes(UTF_8);
        this.time = time;
        this.zip64 = largestSizeFor(expectedSize) >= Integer.toUnsignedLong(ZipDirectory.IN_ZIP64);
        ByteBuffer header = buffer().putInt(ZipDirectory.ENTRY_HEADER);
        putExtras(describe(header, 0, 0, 0).put(this.name), 0, 0);
        this.headerLength = emit(header);
        this.deflater = new ParallelDeflater(out);
    }

    /** What {@code size} bytes can grow to if they do not compress at all. */
    static long largestSizeFor(long size) {
        return size + size / 1000 + 4096;
    }

    @Override
    public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        crc.update(bytes, offset, length);
        size += length;
        deflater.write(bytes, offset, length);
    }

    void finish() throws IOException {
        long deflated = deflater.finish();
        int checksum = (int) crc.getValue();

        ByteBuffer sizes = buffer().putInt(ZipDirectory.DATA_DESCRIPTOR).putInt(checksum);
        long start = headerLength
                + deflated
                + emit(
                        zip64
                                ? sizes.putLong(deflated).putLong(size)
                                : sizes.putInt((int) deflated).putInt((int) size));

        ByteBuffer directory =
                buffer().putInt(ZipDirectory.DIRECTORY_HEADER).putShort((short) (MADE_ON_UNIX | version()));
        describe(directory, checksum, deflated, size);
        directory.put(new byte[6]).putInt(REGULAR_FILE_0600).putInt(0).put(name);
        putExtras(directory, deflated, size);
        long length = emit(directory);

        ByteBuffer end = buffer();
        if (zip64) {
            end.putInt(ZipDirectory.ZIP64_END)
                    .putLong(44)
                    .putShort(version())
                    .putShort(version())
                    .putLong(0);
            end.putLong(1).putLong(1).putLong(length).putLong(start);
            end.putInt(ZipDirectory.ZIP64_LOCATOR)
                    .putInt(0)
                    .putLong(start + length)
                    .putInt(1);
        }
        end.putInt(ZipDirectory.END).putInt(0).putShort((short) 1).putShort((short) 1);
        emit(end.putInt((int) length).putInt(narrow(start)).putShort((short) 0));
    }

    /** The fields that the entry's header and the directory have in common. */
    private ByteBuffer describe(ByteBuffer to, int checksum, long deflated, long plain) {
        LocalDateTime t = LocalDateTime.ofInstant(time, ZoneOffset.UTC);
        return to.putShort(version())
                .putShort((short) (SIZES_FOLLOW_DATA | UTF8_NAME))
                .putShort((short) ZipEntry.DEFLATED)
                .putShort((short) (t.getHour() << 11 | t.getMinute() << 5 | t.getSecond() / 2))
                .putShort((short) ((t.getYear() - 1980) << 9 | t.getMonthValue() << 5 | t.getDayOfMonth()))
                .putInt(checksum)
                .putInt(narrow(deflated))
                .putInt(narrow(plain))
                .putShort((short) name.length)
                .putShort((short) (zip64 ? 29 : 9));
    }

    private void putExtras(ByteBuffer to, long deflated, long plain) {
        if (zip64) {
            to.putShort(ZipDirectory.ZIP64_FIELD)
                    .putShort((short) 16)
                    .putLong(plain)
                    .putLong(deflated);
        }
        to.putShort(UNIX_TIME_FIELD).putShort((short) 5).put((byte) 1).putInt((int) time.getEpochSecond());
    }

    private short version() {
        return (short) (zip64 ? 45 : 20);
    }

    private int narrow(long value) {
        return zip64 ? ZipDirectory.IN_ZIP64 : (int) value;
    }

    private ByteBuffer buffer() {
        return ByteBuffer.allocate(128 + name.length).order(ByteOrder.LITTLE_ENDIAN);
    }

    private int emit(ByteBuffer bytes) throws IOException {
        out.write(bytes.array(), bytes.arrayOffset(), bytes.position());
        return bytes.position();
    }

    /** Stops the workers. The zip is whole only if {@link #finish} was called. */
    @Override
    public void close() {
        deflater.close();
    }
}
