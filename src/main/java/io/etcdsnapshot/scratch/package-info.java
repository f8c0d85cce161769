/** Files that have no name, or none yet. */
@NullMarked
package io.etcdsnapshot.scratch;

import org.jspecify.annotations.NullMarked;
