/** The command line: flags, one small class per command, output, exit codes and wiring. */
@NullMarked
package io.etcdsnapshot.cli;

import org.jspecify.annotations.NullMarked;
