/** Values and pure rules: names, retention, the checksum and the zip format. */
@NullMarked
package io.etcdsnapshot.snapshot;

import org.jspecify.annotations.NullMarked;
