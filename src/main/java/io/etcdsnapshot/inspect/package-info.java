/** The commands that look inside a snapshot. */
@NullMarked
package io.etcdsnapshot.inspect;

import org.jspecify.annotations.NullMarked;
