package io.etcdsnapshot.journal.write;

import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.journal.format.SealedFile;
import io.etcdsnapshot.journal.format.Tier;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Some files of a chain that are to become one roll. They follow one another, and all or none of them are late, so that the roll's
 * name tells as much as theirs did.
 */
record RollPlan(List<SealedFile> files, Tier tier) {
    /** So many stored bytes are worth a request of their own for good, and are not rolled up again. */
    static final long LARGE = 8 << 20;

    /** Of a chain that will not grow: all of it goes into large rolls. */
    static List<RollPlan> ofFinished(List<SealedFile> files) {
        return groupsOf(files).stream()
                .map(group -> new RollPlan(group, Tier.ROLLS))
                .toList();
    }

    /** Of one that is being written: what fills a large roll, and else each full batch. Its newest file stays as it is. */
    static List<RollPlan> ofGrowing(List<SealedFile> files) {
        // A batch's roll hides the batch in a store, which may have what the disk has lost.
        if (files.isEmpty()
                || IntStream.range(1, files.size()).anyMatch(i -> !follows(files.get(i - 1), files.get(i)))) {
            return List.of();
        }
        long open = files.getLast().name().batch();
        var plans = new ArrayList<RollPlan>();
        for (List<SealedFile> group : groupsOf(files.subList(0, files.size() - 1))) {
            if (group.stream().mapToLong(SealedFile::size).sum() >= LARGE) {
                plans.add(new RollPlan(group, Tier.ROLLS));
            } else {
                group.stream()
                        .filter(file -> file.tier() == Tier.BATCH && file.name().batch() < open)
                        .collect(groupingBy(file -> file.name().batch(), TreeMap::new, Collectors.toList()))
                        .values()
                        .forEach(batch -> plans.add(new RollPlan(batch, Tier.CHAIN)));
            }
        }
        return plans;
    }

    private static List<List<SealedFile>> groupsOf(List<SealedFile> files) {
        var groups = new ArrayList<List<SealedFile>>();
        long size = LARGE;
        for (SealedFile file :
                files.stream().filter(each -> each.tier() != Tier.ROLLS).toList()) {
            if (size >= LARGE || !canJoin(groups.getLast().getLast(), file)) {
                groups.add(new ArrayList<>());
                size = 0;
            }
            groups.getLast().add(file);
            size += file.size();
        }
        return groups;
    }

    private static boolean canJoin(SealedFile before, SealedFile next) {
        return follows(before, next) && before.name().late() == next.name().late();
    }

    private static boolean follows(SealedFile before, SealedFile next) {
        return next.name().before().equals(before.name().id());
    }
}
