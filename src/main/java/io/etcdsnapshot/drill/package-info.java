/** Rehearses a restore. */
@NullMarked
package io.etcdsnapshot.drill;

import org.jspecify.annotations.NullMarked;
