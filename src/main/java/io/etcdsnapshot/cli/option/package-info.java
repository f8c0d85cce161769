/** Flags, and how their values are found: the command line, then the config file, then the environment. */
@NullMarked
package io.etcdsnapshot.cli.option;

import org.jspecify.annotations.NullMarked;
