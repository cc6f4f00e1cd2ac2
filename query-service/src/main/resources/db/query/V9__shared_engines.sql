-- An engine holds subjects, and runs one watchdog or many watchdogs of one type. It is what an
-- instance leases, and it has the position in the change log, the checkpoint and the outbox.
CREATE TABLE watchdog_engines (
  id text COLLATE "C" PRIMARY KEY,
  -- That of the lease under which it last started.
  epoch bigint NOT NULL DEFAULT 0,
  -- A SharedSubjectItems; NULL if the subjects have the items of its one watchdog's query.
  shared jsonb,
  -- The change that watch_rows and the outbox reflect.
  number bigint,
  -- The change that watchdog_subjects and `clock` reflect, which is never later; NULL while it runs no query.
  checkpoint bigint,
  clock jsonb,
  subjects integer NOT NULL DEFAULT 0,
  pace text NOT NULL DEFAULT 'running' CHECK (pace IN ('running', 'held', 'stopped'))
);

-- A stored watchdog keeps its subjects, in an engine of its own.
INSERT INTO watchdog_engines (id, epoch, number, checkpoint, clock, subjects, pace)
SELECT id, epoch, number, CASE WHEN definition IS NOT NULL THEN checkpoint END, clock, subjects, pace
FROM watchdogs;

ALTER TABLE watchdogs
  ADD engine text COLLATE "C",
  DROP epoch, DROP number, DROP checkpoint, DROP clock, DROP subjects, DROP pace;
UPDATE watchdogs SET engine = id;
ALTER TABLE watchdogs ALTER engine SET NOT NULL, ADD FOREIGN KEY (engine) REFERENCES watchdog_engines;
CREATE INDEX ON watchdogs (engine);
CREATE INDEX watchdogs_asked ON watchdogs (engine) WHERE asked > answered;

ALTER TABLE watchdog_subjects RENAME watchdog TO engine;
ALTER TABLE watchdog_subjects
  DROP CONSTRAINT watchdog_subjects_watchdog_fkey,
  ADD FOREIGN KEY (engine) REFERENCES watchdog_engines ON DELETE CASCADE;

ALTER TABLE watchdog_outbox RENAME watchdog TO engine;
ALTER TABLE watchdog_outbox
  DROP CONSTRAINT watchdog_outbox_watchdog_fkey,
  ADD FOREIGN KEY (engine) REFERENCES watchdog_engines;
