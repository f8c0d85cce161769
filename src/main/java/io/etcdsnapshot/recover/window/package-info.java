/** The two states of a cluster that a window of time lies between, and who wrote what in it. */
@NullMarked
package io.etcdsnapshot.recover.window;

import org.jspecify.annotations.NullMarked;
