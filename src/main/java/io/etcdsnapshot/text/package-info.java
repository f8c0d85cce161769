/** How values are spelled: JSON, YAML, Go's notation, and the figures in messages. */
@NullMarked
package io.etcdsnapshot.text;

import org.jspecify.annotations.NullMarked;
