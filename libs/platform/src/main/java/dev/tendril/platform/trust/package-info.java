/** Trust between services: JWTs, signed job IDs, and which role may call which path. */
@NullMarked
package dev.tendril.platform.trust;

import org.jspecify.annotations.NullMarked;
