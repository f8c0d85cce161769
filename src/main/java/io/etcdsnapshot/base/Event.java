package io.etcdsnapshot.base;

/** A step of a command whose words depend on where they are shown. Anything else is told as a sentence. */
public interface Event {}
