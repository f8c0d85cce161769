/** Puts objects from a snapshot back through the API server. */
@NullMarked
package io.etcdsnapshot.inspect.recover;

import org.jspecify.annotations.NullMarked;
