/** The option mixins, Go's rules for flags, and the binding of each option to its resolved value. */
@NullMarked
package io.etcdsnapshot.cli.option;

import org.jspecify.annotations.NullMarked;
