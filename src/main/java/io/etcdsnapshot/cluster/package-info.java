/** What Kubernetes knows of snapshots: records, the ConfigMap, Events, Nodes and the S3 Secret. */
@NullMarked
package io.etcdsnapshot.cluster;

import org.jspecify.annotations.NullMarked;
