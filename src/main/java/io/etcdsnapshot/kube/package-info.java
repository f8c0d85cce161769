/** The client of the API server, and what it tells of the cluster. */
@NullMarked
package io.etcdsnapshot.kube;

import org.jspecify.annotations.NullMarked;
