/** How a snapshot is encoded in a store: its checksum, inside a chain of codecs. */
@NullMarked
package io.etcdsnapshot.format;

import org.jspecify.annotations.NullMarked;
