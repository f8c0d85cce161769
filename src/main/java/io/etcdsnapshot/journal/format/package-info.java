/** The files of a journal, and the chains and spans that they make. */
@NullMarked
package io.etcdsnapshot.journal.format;

import org.jspecify.annotations.NullMarked;
