/** Chooses and opens a snapshot: from the SNAPSHOT of a command to one verified file. */
@NullMarked
package io.etcdsnapshot.read;

import org.jspecify.annotations.NullMarked;
