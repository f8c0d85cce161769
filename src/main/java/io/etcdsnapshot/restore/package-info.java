/** Restoring a cluster, and rehearsing it. */
@NullMarked
package io.etcdsnapshot.restore;

import org.jspecify.annotations.NullMarked;
