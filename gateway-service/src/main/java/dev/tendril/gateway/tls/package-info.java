/** TLS on the public port. */
@NullMarked
package dev.tendril.gateway.tls;

import org.jspecify.annotations.NullMarked;
