/** What the commands do. An operation returns its result and leaves the printing to its caller. */
@NullMarked
package io.etcdsnapshot.operation;

import org.jspecify.annotations.NullMarked;
