/** What runs etcd on this node: its paths, config, readiness and way to restore. */
@NullMarked
package io.etcdsnapshot.distribution;

import org.jspecify.annotations.NullMarked;
