package io.etcdsnapshot.base;

/** Something that the operator may want to be told while a command runs. Each package has a sealed family of them. */
public interface Event {}
