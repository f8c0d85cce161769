/** A class for each command, exit codes, and the one place that wires objects together. */
@NullMarked
package io.etcdsnapshot.cli.command;

import org.jspecify.annotations.NullMarked;
