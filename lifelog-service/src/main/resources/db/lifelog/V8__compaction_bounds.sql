-- About how many bytes of memory a change takes once decoded, which can be ten times its `body`.
ALTER TABLE changes ADD footprint bigint NOT NULL DEFAULT 0;

-- Bounds on the times of a purged subject's readings, in microseconds since 1970, so that the
-- segments (Parquet files) of other periods need not be rewritten.
ALTER TABLE deletions
  ADD earliest bigint NOT NULL DEFAULT -9223372036854775808,
  ADD latest bigint NOT NULL DEFAULT 9223372036854775807;
