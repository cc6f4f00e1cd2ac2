-- The return field. A reception has no row of its own: its state is the sum of its reports, so
-- storing one is an insert that a redelivery cannot double. IDs sort by time, so the primary keys
-- serve expiry too.
CREATE TABLE parts (
  reception text COLLATE "C" NOT NULL,
  part integer NOT NULL,
  stored integer NOT NULL,
  duplicates integer NOT NULL,
  dropped integer NOT NULL,
  rejected integer NOT NULL,
  -- From the closing part: how many there are, why the body broke off, and if a result is due.
  parts integer,
  failure text,
  executes boolean NOT NULL,
  PRIMARY KEY (reception, part)
);

CREATE INDEX ON parts (reception) WHERE failure IS NOT NULL;

CREATE TABLE errors (
  reception text COLLATE "C" NOT NULL,
  line bigint NOT NULL,
  part integer NOT NULL,
  place integer NOT NULL,
  message text NOT NULL,
  subject_hash bytea,
  PRIMARY KEY (reception, line, part, place)
);

-- A result with the types that it read, or a failure.
CREATE TABLE endings (
  reception text COLLATE "C" PRIMARY KEY,
  result text,
  types text[] NOT NULL,
  failure text
);

-- Executions that wait for their request's readings to be stored.
CREATE TABLE executions (
  reception text COLLATE "C" PRIMARY KEY,
  parts integer NOT NULL,
  execution bytea NOT NULL,
  subject_hashes bytea[] NOT NULL
);

-- Recent purges, for reports that were on their way. `before` sorts among reception IDs.
CREATE TABLE purged (
  subject_hash bytea PRIMARY KEY,
  types text[] NOT NULL,
  before text COLLATE "C" NOT NULL
);

CREATE TABLE webhook_hosts (
  host text COLLATE "C" PRIMARY KEY,
  allowed timestamptz NOT NULL
);
