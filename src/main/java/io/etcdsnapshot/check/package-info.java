/** Tells whether backups are sound and fresh. */
@NullMarked
package io.etcdsnapshot.check;

import org.jspecify.annotations.NullMarked;
