/** Gives a store the copies that it lacks. */
@NullMarked
package io.etcdsnapshot.backup.upload;

import org.jspecify.annotations.NullMarked;
