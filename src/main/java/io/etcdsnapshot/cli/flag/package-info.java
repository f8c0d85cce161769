/** How an option is declared, parsed and given its value, whichever it is. */
@NullMarked
package io.etcdsnapshot.cli.flag;

import org.jspecify.annotations.NullMarked;
