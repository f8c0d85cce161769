package io.etcdsnapshot.journal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.journal.Script;
import io.etcdsnapshot.testbed.Samples;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SegmentFormatTest {
    private static final Instant START = Instant.parse("2026-03-01T14:00:00Z");
    private static final Segment.Header HEADER = Segment.Header.first(new Position(7, START, Instant.EPOCH), 42);

    private static final List<Item> ITEMS = List.of(
            new Item.Arrival(Script.put(8, "/a", "one", 1), START.plusMillis(10)),
            new Item.Mark(START.plusSeconds(1)),
            new Item.Arrival(Script.deletion(9, "/a"), START.plusMillis(1500)),
            new Item.Arrival(Script.put(10, "/b", "x".repeat(300), 1), START.plusSeconds(9)));

    private static Segment read(byte[] sealed) throws IOException {
        return SegmentFormat.read(sealed, Segment.Visitor.NONE);
    }

    private static byte[] tail(List<Item> items) {
        var bytes = new ByteArrayOutputStream();
        bytes.writeBytes(SegmentFormat.start(HEADER));
        items.forEach(item -> bytes.writeBytes(SegmentFormat.of(item)));
        return bytes.toByteArray();
    }

    @Test
    void aTailThatIsTornAnywhereKeepsJustItsWholeRecords() throws IOException {
        byte[] whole = tail(ITEMS);
        for (int length = 0; length <= whole.length; length++) {
            int cut = length;
            Optional<byte[]> expected = IntStream.rangeClosed(0, ITEMS.size())
                    .mapToObj(count -> tail(ITEMS.subList(0, count)))
                    .filter(part -> part.length <= cut)
                    .reduce((_, longer) -> longer)
                    .map(Samples::withChecksum);
            byte[] torn = Arrays.copyOf(whole, length);

            assertThat(SegmentFormat.sealed(torn).map(ByteBuffer::wrap)).isEqualTo(expected.map(ByteBuffer::wrap));
            // A file system may have recorded the new length, and not the new bytes.
            Optional<byte[]> padded = SegmentFormat.sealed(Arrays.copyOf(torn, length + 4096));
            if (padded.isPresent()) {
                assertThat(whole).startsWith(Arrays.copyOf(padded.get(), padded.get().length - 32));
            }
        }
    }

    @Test
    void noByteOfASegmentCanChangeUnnoticed() {
        byte[] sealed = Samples.withChecksum(tail(ITEMS));
        for (int at = 0; at < sealed.length; at++) {
            byte[] changed = Samples.flipped(sealed, at);
            assertThatThrownBy(() -> read(changed)).isInstanceOf(Damaged.class);
        }
    }

    @Test
    void itsNameTellsItsRevisionsItsLastMarkAndThatOneArrivedLate() throws IOException {
        SegmentName name = SegmentName.of(read(Samples.withChecksum(tail(ITEMS))));

        assertThat(name.toString()).matches("0000000001-7-10-1772373601000-l-00000000-\\p{XDigit}{8}");
        assertThat(SegmentName.parse(name.toString())).contains(name);
    }

    @Test
    void oneThatSkipsARevisionIsDamagedWhateverItsChecksum() {
        assertThatThrownBy(() -> read(Samples.withChecksum(tail(ITEMS.subList(1, 4)))))
                .hasMessage("it lacks revision 8");
    }

    @Test
    void oneOfALaterVersionIsNotCalledDamaged() {
        byte[] later = tail(ITEMS);
        later[11] = 2;

        assertThatThrownBy(() -> read(Samples.withChecksum(later)))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("version 2, which only a later release");
    }
}
