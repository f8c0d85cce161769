/** The machine, its files, and what Linux offers that Java does not. */
@NullMarked
package io.etcdsnapshot.os;

import org.jspecify.annotations.NullMarked;
