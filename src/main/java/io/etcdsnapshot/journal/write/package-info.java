/** Keeps the journal. */
@NullMarked
package io.etcdsnapshot.journal.write;

import org.jspecify.annotations.NullMarked;
