/** The places that keep snapshots, behind one interface. */
@NullMarked
package io.etcdsnapshot.store;

import org.jspecify.annotations.NullMarked;
