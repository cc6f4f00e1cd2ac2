-- A version never changes and is never deleted, since stored and queued readings name it. Which
-- one is in force is part of the source, in ingest-service.
CREATE TABLE algorithms (
  source text NOT NULL,
  version integer NOT NULL,
  query text NOT NULL,
  -- The version in force when this one was saved, to which a rollback returns; 0 for none.
  replaced integer NOT NULL,
  created timestamptz NOT NULL,
  PRIMARY KEY (source, version)
);

CREATE TABLE quarantine (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  source text NOT NULL,
  -- In lower case.
  type text NOT NULL,
  subject text,
  reception text COLLATE "C" NOT NULL,
  part integer NOT NULL,
  place integer NOT NULL,
  received timestamptz NOT NULL,
  line bigint NOT NULL,
  message text NOT NULL,
  -- Not jsonb, which refuses some of the very things that get a reading rejected.
  raw text NOT NULL,
  -- Whether `raw` is a JSON object, which a replay needs.
  readable boolean NOT NULL,
  UNIQUE (reception, part, place)
);
CREATE INDEX ON quarantine (source, id);

-- Keeps a purged subject's readings out of quarantine, when they were queued or are sent again.
CREATE TABLE tombstones (
  subject_hash bytea PRIMARY KEY,
  purged timestamptz NOT NULL
);

-- An instance holds its shards for as long as it renews its lease.
CREATE TABLE instances (
  id text PRIMARY KEY,
  lease_until timestamptz NOT NULL
);

CREATE TABLE shards (
  source text COLLATE "C" NOT NULL,
  shard integer NOT NULL,
  added timestamptz NOT NULL DEFAULT now(),
  instance text REFERENCES instances ON DELETE SET NULL,
  moved timestamptz,
  -- Readings a second, and readings.
  rate double precision NOT NULL DEFAULT 0,
  backlog bigint NOT NULL DEFAULT 0,
  PRIMARY KEY (source, shard)
);
