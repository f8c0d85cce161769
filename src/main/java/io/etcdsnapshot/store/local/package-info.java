/** Snapshots in a directory. */
@NullMarked
package io.etcdsnapshot.store.local;

import org.jspecify.annotations.NullMarked;
