package io.etcdsnapshot.base;

/** A password, token or key. It does not print, so a record that holds one is safe to log. */
public record Secret(String reveal) {
    public static final String MASK = "********";

    /** Masks this secret in text that came from a server or a library. */
    public String scrub(String text) {
        // Masking a word of a few letters would garble the text and hide nothing.
        return reveal.length() < 6 ? text : text.replace(reveal, MASK);
    }

    @Override
    public String toString() {
        return MASK;
    }
}
