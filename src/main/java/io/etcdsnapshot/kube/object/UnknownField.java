package io.etcdsnapshot.kube.object;

/**
 * A field of a stored object that our schema lacks.
 *
 * @param path of the message that holds it, such as {@code spec.containers}
 * @param digest of its content, by which two of them can be compared
 */
public record UnknownField(String path, int number, String digest) {
    @Override
    public String toString() {
        return "field " + number + " of " + (path.isEmpty() ? "the object" : path);
    }
}
