/** ETCDSnapshotFile records, the ConfigMap and Events: observe, plan, apply. */
@NullMarked
package io.etcdsnapshot.records;

import org.jspecify.annotations.NullMarked;
