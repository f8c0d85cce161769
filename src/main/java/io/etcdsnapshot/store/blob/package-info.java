/** Bytes in a place: what a back end has to do, and the deadlines, retries and rate limit that every one gets. */
@NullMarked
package io.etcdsnapshot.store.blob;

import org.jspecify.annotations.NullMarked;
