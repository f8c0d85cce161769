/** Takes a snapshot. */
@NullMarked
package io.etcdsnapshot.backup.save;

import org.jspecify.annotations.NullMarked;
