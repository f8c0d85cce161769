/** k3s's default datastore: the one table in which kine keeps a cluster, in a SQLite file. */
@NullMarked
package io.etcdsnapshot.kine;

import org.jspecify.annotations.NullMarked;
