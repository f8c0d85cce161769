package io.etcdsnapshot.cli.output;

import com.github.difflib.DiffUtils;
import com.github.difflib.algorithm.myers.MyersDiffWithLinearSpace;
import com.github.difflib.patch.ChangeDelta;
import com.github.difflib.patch.Chunk;
import com.github.difflib.patch.Patch;
import java.util.List;
import java.util.stream.IntStream;

/** The lines in which two texts differ, in a time that grows no faster than they do. */
final class LineDiff {
    /** The shortest diff takes time with the square of the lines that differ. So many comparisons for each line are spent on it. */
    private static final int EFFORT = 1000;

    private static final class TooCostly extends RuntimeException {}

    static Patch<String> of(List<String> old, List<String> now) {
        var left = new long[] {(long) EFFORT * (old.size() + now.size())};
        try {
            return DiffUtils.diff(old, now, new MyersDiffWithLinearSpace<>((one, other) -> {
                if (left[0]-- < 0) {
                    throw new TooCostly();
                }
                return one.equals(other);
            }));
        } catch (TooCostly e) {
            return oneHunk(old, now);
        }
    }

    /** From the first line that differs to the last, which is right, though it may not be the shortest. */
    private static Patch<String> oneHunk(List<String> old, List<String> now) {
        int start = shared(old, now);
        int end = shared(
                old.subList(start, old.size()).reversed(),
                now.subList(start, now.size()).reversed());
        var patch = new Patch<String>();
        patch.addDelta(new ChangeDelta<>(
                new Chunk<>(start, old.subList(start, old.size() - end)),
                new Chunk<>(start, now.subList(start, now.size() - end))));
        return patch;
    }

    private static int shared(List<String> one, List<String> other) {
        return (int) IntStream.range(0, Math.min(one.size(), other.size()))
                .takeWhile(i -> one.get(i).equals(other.get(i)))
                .count();
    }

    private LineDiff() {}
}
