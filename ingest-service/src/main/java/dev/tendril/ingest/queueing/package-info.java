/** Publishes parts to the shards' queues, in order. */
@NullMarked
package dev.tendril.ingest.queueing;

import org.jspecify.annotations.NullMarked;
