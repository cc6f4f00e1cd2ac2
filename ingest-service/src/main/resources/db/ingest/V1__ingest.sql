CREATE TABLE sources (
  name text COLLATE "C" PRIMARY KEY,
  type text NOT NULL,
  zone text,
  shards integer NOT NULL,
  retention_micros bigint,
  algorithm integer NOT NULL DEFAULT 0,
  archive text NOT NULL DEFAULT 'all' CHECK (archive IN ('all', 'matches')),
  -- Uploads wait while the shards drain. It is a deadline, so that a crash cannot leave it set.
  paused_until timestamptz
);

-- Drained shards whose queues are yet to be deleted.
CREATE TABLE retired_shards (
  source text NOT NULL,
  shard integer NOT NULL,
  retired timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (source, shard)
);
