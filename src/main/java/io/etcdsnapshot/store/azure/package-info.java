/** Azure Blob as a back end. */
@NullMarked
package io.etcdsnapshot.store.azure;

import org.jspecify.annotations.NullMarked;
