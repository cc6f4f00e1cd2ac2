/** Runs PostgreSQL and Qpid Broker-J as child processes that keep their data in one folder. */
@NullMarked
package dev.tendril.embedded;

import org.jspecify.annotations.NullMarked;
