package io.etcdsnapshot.database.bolt;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Writes a bucket's tree from rows that come in the order of their keys. It holds one page of each level at a time. */
public final class TreeWriter {
    /** A leaf of several pages wastes little at its end. bbolt splits it when it first changes it. */
    private static final int LEAF_SIZE = 32 << 10;

    /** So many revisions fit in a branch of one usual page. */
    private static final int FAN_OUT = 96;

    private final Pages pages;
    private final List<Row> leaf = new ArrayList<>();
    private long leafSize;

    /** The children of the unwritten branch of each level, the lowest first. */
    private final List<List<Tree.Child>> levels = new ArrayList<>();

    TreeWriter(Pages pages) {
        this.pages = pages;
    }

    /** For rows that follow all those of a tree. Only the pages on its edge are written anew. */
    static TreeWriter behind(Tree.Edge edge, Pages pages) {
        var writer = new TreeWriter(pages);
        edge.leaf().forEach(writer::hold);
        for (List<Tree.Child> branch : edge.branches().reversed()) {
            writer.levels.add(new ArrayList<>(branch.subList(0, branch.size() - 1)));
        }
        return writer;
    }

    public void add(byte[] key, Slice value) throws IOException {
        if (leafSize >= LEAF_SIZE) {
            writeLeaf();
        }
        hold(Row.of(false, key, value));
    }

    private void hold(Row row) {
        leaf.add(row);
        leafSize += Tree.HEADER + row.key().length + row.value().length();
    }

    /** Returns the root's page. */
    long finish() throws IOException {
        if (levels.isEmpty()) {
            return pages.leaf(leaf);
        }
        writeLeaf();
        for (int level = 0; level < levels.size() - 1; level++) {
            writeBranch(level, levels.get(level));
        }
        return pages.branch(levels.getLast());
    }

    private void writeLeaf() throws IOException {
        adopt(0, new Tree.Child(leaf.getFirst().key(), pages.leaf(leaf)));
        leaf.clear();
        leafSize = 0;
    }

    private void writeBranch(int level, List<Tree.Child> children) throws IOException {
        adopt(level + 1, new Tree.Child(children.getFirst().key(), pages.branch(children)));
        children.clear();
    }

    private void adopt(int level, Tree.Child child) throws IOException {
        if (level == levels.size()) {
            levels.add(new ArrayList<>());
        }
        List<Tree.Child> children = levels.get(level);
        children.add(child);
        // bbolt panics at a branch with one child, so two are always held back.
        if (children.size() >= FAN_OUT + 2) {
            writeBranch(level, children.subList(0, FAN_OUT));
        }
    }
}
