/** URLs, proxies, and the pings to a monitoring service. */
@NullMarked
package io.etcdsnapshot.http;

import org.jspecify.annotations.NullMarked;
