/** PEM files, and whom a TLS client believes. */
@NullMarked
package io.etcdsnapshot.tls;

import org.jspecify.annotations.NullMarked;
