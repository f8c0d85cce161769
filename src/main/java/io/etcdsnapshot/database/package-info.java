/** What is inside a snapshot: bbolt's pages, and etcd's buckets on them. It trusts no byte, and needs no network. */
@NullMarked
package io.etcdsnapshot.database;

import org.jspecify.annotations.NullMarked;
