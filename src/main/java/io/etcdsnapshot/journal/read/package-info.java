/** Finds moments and changes in the journals. */
@NullMarked
package io.etcdsnapshot.journal.read;

import org.jspecify.annotations.NullMarked;
