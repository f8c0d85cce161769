/** The three-way merge of an object's fields, and who owns them. It asks no server. */
@NullMarked
package io.etcdsnapshot.recover.merge;

import org.jspecify.annotations.NullMarked;
