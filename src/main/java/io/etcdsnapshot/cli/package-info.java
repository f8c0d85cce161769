/** The picocli tree, a class for each command, exit codes, and the one place that wires objects together. */
@NullMarked
package io.etcdsnapshot.cli;

import org.jspecify.annotations.NullMarked;
