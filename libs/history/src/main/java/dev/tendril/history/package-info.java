/**
 * Reads the lifelog for every service, straight from its database and its Parquet files, so that
 * reading goes on while lifelog-service is down. Out come the change log ({@code log}), current
 * state and stored readings, all as of one change number. Start at {@code LifelogReader}.
 */
@NullMarked
package dev.tendril.history;

import org.jspecify.annotations.NullMarked;
