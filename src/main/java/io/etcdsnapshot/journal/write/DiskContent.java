package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.Item;
import io.etcdsnapshot.journal.format.Position;
import io.etcdsnapshot.journal.format.SealedFile;
import io.etcdsnapshot.journal.format.Segment;
import io.etcdsnapshot.journal.format.SegmentFile;
import io.etcdsnapshot.journal.format.SegmentName;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Which segments a chain on the node's disk really has. A name tells only of a roll's last one, so it reads the roll for the others. */
final class DiskContent {
    private final JournalDisk journal;
    private final Chain chain;
    private final NavigableMap<Long, SegmentFile> byLast = new TreeMap<>();
    private final Map<SegmentFile, Optional<Set<SegmentName.Id>>> read = new HashMap<>();

    DiskContent(JournalDisk journal, Chain chain) {
        this.journal = journal;
        this.chain = chain;
        chain.segments().forEach(file -> byLast.put(file.name().last(), file));
    }

    /** Removes those of a chain's superseded files, here or in a store, that the disk is shown to have in a roll. */
    void removeHeld(Chain from) {
        List<SealedFile> held =
                from.superseded().stream().filter(file -> holds(file.name())).toList();
        if (!held.isEmpty()) {
            from.removeRolledUp(held);
        }
    }

    boolean holds(SegmentName name) {
        return idsAround(name).filter(ids -> ids.contains(name.id())).isPresent();
    }

    /** Whether a file of this name is of a course that the chain took before the disk was put back from an image. */
    boolean contradicts(SegmentName name) {
        SegmentFile own = byLast.get(name.last());
        return own != null
                ? !own.name().id().equals(name.id())
                : name.last() > byLast.lastKey()
                        || idsAround(name)
                                .filter(ids -> !ids.contains(name.id()))
                                .isPresent();
    }

    private Optional<Set<SegmentName.Id>> idsAround(SegmentName name) {
        return Optional.ofNullable(byLast.ceilingEntry(name.last()))
                .map(Map.Entry::getValue)
                .filter(file -> file.name().includes(name.last()))
                .flatMap(holder -> read.computeIfAbsent(holder, this::idsIn));
    }

    private Optional<Set<SegmentName.Id>> idsIn(SegmentFile file) {
        Optional<InputStream> stored = file.open();
        if (stored.isEmpty()) {
            return Optional.empty(); // It has been rolled up meanwhile.
        }
        var ids = new HashSet<SegmentName.Id>();
        try {
            var _ = file.read(stored.get(), Identities.NONE, new Segment.Visitor() {
                @Override
                public void item(Item item, Position before) {}

                @Override
                public void end(Segment segment) {
                    ids.add(SegmentName.of(segment).id());
                }
            });
            return Optional.of(ids);
        } catch (IOException e) {
            journal.spoil(chain.id());
            return Optional.empty();
        }
    }
}
