/** Values from flags, files and the environment, each with its origin, and the settings that they resolve to. */
@NullMarked
package io.etcdsnapshot.config;

import org.jspecify.annotations.NullMarked;
