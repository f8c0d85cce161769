/** The machine we run on: its distribution, paths, config files, name, readiness and lock. */
@NullMarked
package io.etcdsnapshot.node;

import org.jspecify.annotations.NullMarked;
