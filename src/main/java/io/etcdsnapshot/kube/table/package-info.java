/** The columns that an API server gives kubectl for each kind. They are those of Kubernetes 1.34. */
@NullMarked
package io.etcdsnapshot.kube.table;

import org.jspecify.annotations.NullMarked;
