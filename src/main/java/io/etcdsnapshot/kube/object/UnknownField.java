package io.etcdsnapshot.kube.object;

/**
 * A field of a stored object that our schema lacks.
 *
 * @param path of the message that holds it, such as {@code spec.containers}
 * @param digest of its content, by which two of them can be compared
 * @param zero whether it holds nothing but zeros, as Go stores many a field that nobody has set
 */
public record UnknownField(String path, int number, String digest, boolean zero) {
    public boolean isInStatus() {
        return path.equals("status") || path.startsWith("status.");
    }

    @Override
    public String toString() {
        return "field " + number + " of " + (path.isEmpty() ? "the object" : path);
    }
}
