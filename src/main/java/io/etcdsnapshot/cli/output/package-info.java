/** Results on stdout, and messages on stderr. */
@NullMarked
package io.etcdsnapshot.cli.output;

import org.jspecify.annotations.NullMarked;
