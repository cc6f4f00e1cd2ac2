-- The lifelog by column: a change log row holds each batch, until it is compacted into Parquet
-- files (segments).

-- `subjects` is current state as of change `saved`, and later changes are replayed onto it.
-- The readings of changes after `compacted` are the tail. All others are in segments.
ALTER TABLE head ADD saved bigint, ADD compacted bigint;
UPDATE head SET saved = number, compacted = number;
ALTER TABLE head ALTER saved SET NOT NULL, ALTER compacted SET NOT NULL;

-- True until the rows of `readings` have been moved into segments. Readers wait meanwhile.
ALTER TABLE head ADD migrating boolean NOT NULL DEFAULT false;
UPDATE head SET migrating = EXISTS (SELECT FROM readings);

-- Counts the commits that deleted a subject, which a cache cannot learn from the saved rows.
ALTER TABLE head ADD purges bigint NOT NULL DEFAULT 0;

-- Bounds on the times of a subject's readings, in microseconds since 1970. A reading outside them
-- is no duplicate.
ALTER TABLE subjects
  ADD earliest bigint NOT NULL DEFAULT 9223372036854775807,
  ADD latest bigint NOT NULL DEFAULT -9223372036854775808;
UPDATE subjects SET (earliest, latest) = (
  SELECT coalesce(extract(epoch FROM min(time)) * 1000000, earliest),
    coalesce(extract(epoch FROM max(time)) * 1000000, latest)
  FROM readings WHERE subject = key
);

-- The last change that the row reflects, so that a cache can fetch only the rows saved since.
ALTER TABLE subjects ADD saved_at bigint NOT NULL DEFAULT 0;

-- json, not jsonb, which would turn 1.0E15 into a whole number: saving a state must not change it.
DROP VIEW published.subjects, published.custody;
ALTER TABLE subjects ALTER items TYPE json;

-- A purge deletes whole log rows, and need not find a subject in them.
ALTER TABLE changes DROP subjects;

-- The types whose readings or custody a change has, and the count of the readings that it added.
ALTER TABLE changes ADD types text[] NOT NULL DEFAULT '{}', ADD readings integer NOT NULL DEFAULT 0;

-- Every stored file, from before its first byte is written until its last is deleted. One that is
-- not in the manifest is `retired`, and is deleted once no reader can need it.
CREATE TABLE segment_files (
  id uuid PRIMARY KEY,
  -- If false, its bytes are in the object store.
  in_database boolean NOT NULL,
  -- The file was written without the readings of the `deletions` up to this key.
  applied_deletions bigint NOT NULL DEFAULT 0,
  retired timestamptz
);

-- This hub's folder in the object store. It is random, so that a hub never takes another's objects
-- for leftovers of its own.
CREATE TABLE segment_folder (name text PRIMARY KEY);
INSERT INTO segment_folder VALUES (gen_random_uuid());

CREATE TABLE segment_chunks (
  file uuid NOT NULL REFERENCES segment_files ON DELETE CASCADE,
  number integer NOT NULL,
  bytes bytea NOT NULL,
  PRIMARY KEY (file, number)
);
-- The files are compressed already.
ALTER TABLE segment_chunks ALTER bytes SET STORAGE EXTERNAL;

-- The manifest. Each segment holds readings of one type, sorted by subject and time. Times are
-- microseconds since 1970, and all bounds are inclusive.
CREATE TABLE segments (
  id uuid PRIMARY KEY,
  type text NOT NULL,
  readings bigint NOT NULL,
  bytes bigint NOT NULL,
  checksum integer NOT NULL,
  first_id text COLLATE "C" NOT NULL,
  last_id text COLLATE "C" NOT NULL,
  earliest bigint NOT NULL,
  latest bigint NOT NULL,
  first_arrival bigint NOT NULL,
  last_arrival bigint NOT NULL,
  sources text[] NOT NULL,
  -- Which column of the file holds each item.
  layout jsonb NOT NULL
);
CREATE INDEX ON segments (type, latest);

-- Readings that are deleted, and so hidden, but not yet removed from the segments and the tail.
-- They arrived before `arrived_before`, and are either all of one subject's (a purge), or one
-- source's up to a time and arrival, inclusive (retention).
CREATE TABLE deletions (
  key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  type text NOT NULL,
  arrived_before bigint NOT NULL,
  id text COLLATE "C",
  source text,
  through_time bigint,
  through_arrival bigint,
  CHECK ((id IS NULL) <> (source IS NULL))
);

-- The present version of each reading that was ever corrected or erased. It replaces the copy in
-- a segment or the tail, which never changes.
CREATE TABLE revised_readings (
  subject bigint NOT NULL REFERENCES subjects ON DELETE CASCADE,
  time timestamptz NOT NULL,
  identity bigint NOT NULL,
  received timestamptz NOT NULL,
  arrival bigint NOT NULL,
  source integer NOT NULL,
  algorithm integer NOT NULL,
  erased boolean NOT NULL,
  items jsonb NOT NULL,
  PRIMARY KEY (subject, time, identity)
);

-- Parts of uploads with readings that cannot be checked for duplicates while a segment is out of
-- reach. `body` has those readings, and the counts are of the part's others. The part is reported
-- when none is left, and never from its row of `outcomes`.
CREATE TABLE deferred_parts (
  key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  reception text NOT NULL,
  -- Whether it is an earlier piece of a part that was too large for one message.
  piece boolean NOT NULL,
  version integer NOT NULL DEFAULT 0,
  body bytea NOT NULL,
  stored integer NOT NULL,
  duplicates integer NOT NULL,
  since timestamptz NOT NULL DEFAULT now(),
  retry timestamptz NOT NULL DEFAULT now()
);
ALTER TABLE outcomes ADD deferred boolean;

-- A purge finds its subject's readings by type and id.
ALTER TABLE purges DROP subject;
