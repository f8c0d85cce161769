/** Failures, secrets and tasks. */
@NullMarked
package io.etcdsnapshot.base;

import org.jspecify.annotations.NullMarked;
