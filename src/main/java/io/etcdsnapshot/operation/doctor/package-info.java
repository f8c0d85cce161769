/** Checks that find what would stop a backup, before it does. */
@NullMarked
package io.etcdsnapshot.operation.doctor;

import org.jspecify.annotations.NullMarked;
