/** The vocabulary that every other package shares: failures, messages, secrets, tasks and JSON. */
@NullMarked
package io.etcdsnapshot.support;

import org.jspecify.annotations.NullMarked;
