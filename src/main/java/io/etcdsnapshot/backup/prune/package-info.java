/** Removes copies. */
@NullMarked
package io.etcdsnapshot.backup.prune;

import org.jspecify.annotations.NullMarked;
