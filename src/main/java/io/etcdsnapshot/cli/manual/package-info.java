/** Help pages, man pages and completions, all from the command tree. */
@NullMarked
package io.etcdsnapshot.cli.manual;

import org.jspecify.annotations.NullMarked;
