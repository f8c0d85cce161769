/** Pure rules for which copies stay. */
@NullMarked
package io.etcdsnapshot.retention;

import org.jspecify.annotations.NullMarked;
