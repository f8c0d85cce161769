/** Checks that find what would stop a backup, before it does. */
@NullMarked
package io.etcdsnapshot.doctor;

import org.jspecify.annotations.NullMarked;
