/** The journal of etcd's changes: its format, the work of keeping it, and the moments that can be built from it. */
@NullMarked
package io.etcdsnapshot.journal;

import org.jspecify.annotations.NullMarked;
