/** The agent's own HTTP port: routes, keys, TLS and problem documents. */
@NullMarked
package dev.tendril.agent.port;

import org.jspecify.annotations.NullMarked;
