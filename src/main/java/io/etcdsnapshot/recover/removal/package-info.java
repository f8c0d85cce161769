/** What speaks against deleting an object that a window has made. */
@NullMarked
package io.etcdsnapshot.recover.removal;

import org.jspecify.annotations.NullMarked;
