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
CREATE INDEX ON purged (before);

CREATE TABLE webhook_hosts (
  host text COLLATE "C" PRIMARY KEY,
  allowed timestamptz NOT NULL
);

-- Whoever changes a view's groups holds the lock on its row here, and commits `number` with them.
CREATE TABLE views (
  key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text COLLATE "C" NOT NULL UNIQUE,
  query text NOT NULL,
  type text NOT NULL,
  -- The last change set that the groups reflect.
  number bigint NOT NULL,
  -- What the groups were worked out under, and from which types. NULL before they are filled.
  basis text,
  types text[] NOT NULL DEFAULT '{}',
  -- Why the query no longer compiles.
  problem text
) WITH (fillfactor = 20);

-- This table and the next three have no foreign key, whose check would slow every insert. Room
-- in each page lets an update leave the indexes alone.
CREATE TABLE groups (
  view bigint NOT NULL,
  -- A hash of the GROUP BY values.
  key uuid NOT NULL,
  -- Where its rows lie in the lifelog. `subject` is NULL for several, the times for no rows.
  subject text,
  first_micros bigint,
  last_micros bigint,
  totals bytea NOT NULL,
  -- The row as JSON, and its place in the list. Both are NULL while HAVING hides it.
  output text,
  position bytea,
  PRIMARY KEY (view, key)
) WITH (fillfactor = 60);
CREATE INDEX ON groups (view, position);

-- How many rows of a group have each value of a DISTINCT aggregate.
CREATE TABLE distincts (
  view bigint NOT NULL,
  key uuid NOT NULL,
  value_hash uuid NOT NULL,
  uses bigint NOT NULL,
  PRIMARY KEY (view, key, value_hash)
) WITH (fillfactor = 80);

-- What each subject last gave to a view over current state, so that it can be taken back.
CREATE TABLE members (
  view bigint NOT NULL,
  subject text COLLATE "C" NOT NULL,
  state bytea NOT NULL,
  PRIMARY KEY (view, subject)
) WITH (fillfactor = 60);

-- The groups that a webhook has yet to hear of. However long it is dead, there is one row a group.
CREATE TABLE unsent (
  view bigint NOT NULL,
  key uuid NOT NULL,
  since timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (view, key)
);
CREATE INDEX ON unsent (view, since);

CREATE TABLE webhooks (
  view bigint PRIMARY KEY REFERENCES views ON DELETE CASCADE,
  url text NOT NULL,
  secret text NOT NULL,
  failures integer NOT NULL DEFAULT 0,
  -- NULL once the receiver has answered 410.
  due timestamptz DEFAULT now(),
  -- An instance is calling, or was until it died.
  claimed_until timestamptz NOT NULL DEFAULT '-infinity'
);

-- The delivery log. Only a pending message has `body`, and the `keys` and `types` of its rows.
CREATE TABLE deliveries (
  view bigint NOT NULL REFERENCES webhooks ON DELETE CASCADE,
  serial bigint GENERATED ALWAYS AS IDENTITY,
  id text NOT NULL,
  created timestamptz NOT NULL,
  state text NOT NULL DEFAULT 'pending',
  size integer NOT NULL,
  attempts integer NOT NULL DEFAULT 0,
  latest jsonb NOT NULL DEFAULT '[]',
  keys uuid[],
  types text[],
  body text,
  PRIMARY KEY (view, serial)
);
CREATE UNIQUE INDEX ON deliveries (view) WHERE state = 'pending';
