/** What the stores hold, whose it is, and whether it is good. */
@NullMarked
package io.etcdsnapshot.catalog;

import org.jspecify.annotations.NullMarked;
