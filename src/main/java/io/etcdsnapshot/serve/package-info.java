/** A read-only API server for one snapshot, and the clients that are run against it. */
@NullMarked
package io.etcdsnapshot.serve;

import org.jspecify.annotations.NullMarked;
