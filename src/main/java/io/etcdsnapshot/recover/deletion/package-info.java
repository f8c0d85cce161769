/** Finds in the journal the moment before an accident. */
@NullMarked
package io.etcdsnapshot.recover.deletion;

import org.jspecify.annotations.NullMarked;
