/** Which instance serves which shard, and the serving itself. */
@NullMarked
package dev.tendril.filter.shards;

import org.jspecify.annotations.NullMarked;
