/** What the commands do. An operation returns its result and leaves the words to its caller. */
@NullMarked
package io.etcdsnapshot.backup;

import org.jspecify.annotations.NullMarked;
