/** bbolt's pages and trees, with no notion of etcd. */
@NullMarked
package io.etcdsnapshot.database.bolt;

import org.jspecify.annotations.NullMarked;
