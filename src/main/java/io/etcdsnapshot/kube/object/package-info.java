/** Kubernetes objects as etcd stores them. */
@NullMarked
package io.etcdsnapshot.kube.object;

import org.jspecify.annotations.NullMarked;
