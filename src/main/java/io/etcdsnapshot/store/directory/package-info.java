/** Directories as a back end: on the node's own disk, or on a share that may hang. */
@NullMarked
package io.etcdsnapshot.store.directory;

import org.jspecify.annotations.NullMarked;
