CREATE TABLE types (
  name text PRIMARY KEY,
  parent text REFERENCES types,
  fresh_micros bigint,
  -- json, not jsonb, which would lose the order of the names.
  declared json NOT NULL DEFAULT '{}',
  seen json NOT NULL DEFAULT '{}',
  -- Seen items whose every value so far stood for none, such as n/a.
  unsettled text[] NOT NULL DEFAULT '{}'
);
CREATE UNIQUE INDEX types_in_any_case ON types (lower(name));

-- A copy of ingest-service's sources, so that the lifelog can start without it. A deleted source
-- keeps its row, because its readings stay.
CREATE TABLE sources (
  key integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text NOT NULL UNIQUE,
  definition jsonb
);

-- Current state; `items` is NULL while every reading is erased. Half of each page stays free, so
-- that the steady stream of updates touches no index.
CREATE TABLE subjects (
  key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  type text NOT NULL REFERENCES types,
  id text COLLATE "C" NOT NULL,
  time timestamptz,
  received timestamptz,
  items jsonb,
  older jsonb,
  -- What agents hold back of it, and for whom the field has evaluated it.
  custody jsonb,
  UNIQUE (type, id)
) WITH (fillfactor = 50);

-- One row a reading, and one index: it finds duplicates, reads a subject's day and bounds
-- retention. There is no foreign key, whose check would cost more than the insert. An erased
-- reading keeps its row, so that resending it stays a duplicate.
CREATE TABLE readings (
  subject bigint NOT NULL,
  time timestamptz NOT NULL,
  identity bigint NOT NULL,
  received timestamptz NOT NULL,
  -- The change number times 2^20, plus the place in that change: the order of arrival.
  arrival bigint NOT NULL,
  source integer NOT NULL,
  algorithm integer NOT NULL,
  erased boolean NOT NULL DEFAULT false,
  items jsonb NOT NULL,
  PRIMARY KEY (subject, time, identity)
);

-- Erasures by time range and area, which can be undone.
CREATE TABLE erasures (
  id uuid PRIMARY KEY,
  subject bigint NOT NULL REFERENCES subjects ON DELETE CASCADE,
  created timestamptz NOT NULL,
  criteria jsonb NOT NULL,
  readings bigint NOT NULL DEFAULT 0,
  undone timestamptz
);
CREATE INDEX ON erasures (subject);

-- What a reading was before each correction, erasure or restoration. Most readings have none.
CREATE TABLE revisions (
  subject bigint NOT NULL,
  time timestamptz NOT NULL,
  identity bigint NOT NULL,
  serial bigint GENERATED ALWAYS AS IDENTITY,
  revised timestamptz NOT NULL,
  was_erased boolean NOT NULL,
  was_items jsonb NOT NULL,
  erasure uuid,
  PRIMARY KEY (subject, time, identity, serial),
  FOREIGN KEY (subject, time, identity) REFERENCES readings ON DELETE CASCADE
);
CREATE INDEX ON revisions (erasure, time) WHERE erasure IS NOT NULL;

-- Keeps a purged subject's old readings out. `ahead` marks those whose time
-- was later than the purge. Until the subject's keys are revoked, at `closed`, nothing gets in.
CREATE TABLE tombstones (
  subject_hash bytea PRIMARY KEY,
  purged timestamptz NOT NULL,
  closed timestamptz,
  ahead bigint[] NOT NULL
);

-- Purges under way. `purge` is emptied before the last report, so that done means gone.
CREATE TABLE purges (
  reception text PRIMARY KEY,
  subject bigint,
  purge jsonb,
  told boolean NOT NULL DEFAULT false
);

-- Every writer locks this row first, which makes change numbers follow commit order. `era`
-- counts every write, so that a writer can tell when what it holds in memory is outdated.
CREATE TABLE head (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  number bigint NOT NULL,
  era bigint NOT NULL
) WITH (fillfactor = 10);
INSERT INTO head (number, era) VALUES (0, 0);

CREATE TABLE changes (
  number bigint PRIMARY KEY,
  committed timestamptz NOT NULL,
  -- The keys of the subjects in `body`, for a purge to find them.
  subjects bigint[] NOT NULL,
  body bytea NOT NULL
);
-- Compressing would cost the writer more time than the disk saves in a day.
ALTER TABLE changes ALTER body SET STORAGE EXTERNAL;

-- The counts of each part, so that a redelivery repeats them.
CREATE TABLE outcomes (
  reception text COLLATE "C" NOT NULL,
  part integer NOT NULL,
  stored integer NOT NULL,
  duplicates integer NOT NULL,
  dropped integer NOT NULL,
  committed timestamptz NOT NULL,
  PRIMARY KEY (reception, part)
);
CREATE INDEX ON outcomes USING brin (committed);

-- Exact for every year, where one product of a float and an interval would round.
CREATE FUNCTION at_micros(micros bigint) RETURNS timestamptz LANGUAGE sql STABLE
RETURN timestamptz 'epoch'
  + ((micros / 1000000) * interval '1 second' + (micros % 1000000) * interval '1 microsecond');

-- What other services may read. Nothing else in this schema is theirs to know.
CREATE SCHEMA published;

CREATE VIEW published.types AS SELECT name, parent, fresh_micros, declared, seen FROM types;

CREATE VIEW published.subjects AS
SELECT type, id, time, received, items, older FROM subjects WHERE items IS NOT NULL;

CREATE VIEW published.custody AS
SELECT type, id, custody FROM subjects WHERE items IS NOT NULL AND custody IS NOT NULL;

CREATE VIEW published.readings AS
SELECT s.type, s.id, r.time, r.received, r.arrival, o.name AS source, r.items
FROM readings r
JOIN subjects s ON s.key = r.subject
LEFT JOIN sources o ON o.key = r.source
WHERE NOT r.erased;

-- Every version of every reading, with the span of time in which it was the one on view.
CREATE VIEW published.versions AS
SELECT s.type, s.id, r.time, r.received, r.arrival, v.items, v.since, v.until
FROM readings r
JOIN subjects s ON s.key = r.subject
CROSS JOIN LATERAL (
  SELECT items, erased, until, coalesce(lag(until) OVER (ORDER BY serial), r.received) AS since
  FROM (
    SELECT serial, was_items AS items, was_erased AS erased, revised AS until
    FROM revisions e
    WHERE (e.subject, e.time, e.identity) = (r.subject, r.time, r.identity)
    UNION ALL
    SELECT NULL, r.items, r.erased, 'infinity'
  ) steps
) v
WHERE NOT v.erased;

CREATE VIEW published.head AS SELECT number FROM head;

CREATE VIEW published.changes AS SELECT number, committed, body FROM changes;

-- Users' queries run as this role. On a server where Tendril may not make roles, they run in a
-- read-only transaction without it.
DO $$
BEGIN
  BEGIN
    CREATE ROLE tendril_reader NOLOGIN;
  EXCEPTION WHEN duplicate_object OR unique_violation THEN
    NULL; -- Roles belong to the server, and another Tendril on it has made this one.
  END;
  GRANT USAGE ON SCHEMA published TO tendril_reader;
  GRANT SELECT ON published.types, published.subjects, published.readings, published.versions
    TO tendril_reader;
  IF NOT (SELECT rolsuper FROM pg_roles WHERE rolname = current_user) THEN
    GRANT tendril_reader TO current_user;
  END IF;
EXCEPTION WHEN insufficient_privilege THEN
  RAISE WARNING 'This database user may not make roles, so queries run without tendril_reader';
END $$;
