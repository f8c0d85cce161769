/** Snapshots in a bucket, on Amazon S3 or any store that speaks its protocol. */
@NullMarked
package io.etcdsnapshot.store.s3;

import org.jspecify.annotations.NullMarked;
