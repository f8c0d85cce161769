/** What Linux offers and Java does not, and PEM files. */
@NullMarked
package io.etcdsnapshot.platform;

import org.jspecify.annotations.NullMarked;
