/** Assigns shards (queues of readings) to filter instances, which consume and filter them. */
@NullMarked
package dev.tendril.filter.shards;

import org.jspecify.annotations.NullMarked;
