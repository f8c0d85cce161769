/** The snapshot stream and member status, over gRPC. */
@NullMarked
package io.etcdsnapshot.etcd;

import org.jspecify.annotations.NullMarked;
