/** Turns a command line into a command, and runs it. */
@NullMarked
package io.etcdsnapshot.cli;

import org.jspecify.annotations.NullMarked;
