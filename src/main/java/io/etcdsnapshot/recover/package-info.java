/** Puts objects back into a live cluster. */
@NullMarked
package io.etcdsnapshot.recover;

import org.jspecify.annotations.NullMarked;
