/** Values: the name of a snapshot, a copy of it, and who took it. */
@NullMarked
package io.etcdsnapshot.snapshot;

import org.jspecify.annotations.NullMarked;
