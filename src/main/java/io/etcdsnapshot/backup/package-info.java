/** What the commands that change a store share: the lock, the log of changes, and the way to a store. */
@NullMarked
package io.etcdsnapshot.backup;

import org.jspecify.annotations.NullMarked;
