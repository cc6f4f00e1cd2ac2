-- The instances that run watchdogs. One heartbeat renews all of an instance's leases.
CREATE TABLE watchdog_hosts (
  id text PRIMARY KEY,
  expires timestamptz NOT NULL
);

-- Each change of owner takes a new epoch, and every write of an owner names its epoch.
CREATE SEQUENCE watchdog_epochs;

CREATE TABLE watchdogs (
  id text COLLATE "C" PRIMARY KEY,
  -- What it watches; the id is a hash of this.
  target jsonb NOT NULL,
  owner text,
  epoch bigint NOT NULL DEFAULT 0,
  -- `asked` counts the edits to its watches and its service; the owner has dealt with `answered`.
  asked bigint NOT NULL DEFAULT 1,
  answered bigint NOT NULL DEFAULT 0,
  -- The query that it runs and the catalog that it was compiled against; NULL while it runs none.
  definition jsonb,
  -- The change that watch_rows and the outbox reflect.
  number bigint,
  -- The change that watchdog_subjects and `clock` reflect, which is never later.
  checkpoint bigint,
  clock jsonb,
  subjects integer NOT NULL DEFAULT 0,
  pace text NOT NULL DEFAULT 'running' CHECK (pace IN ('running', 'held', 'stopped'))
);

CREATE TABLE watchdog_subjects (
  watchdog text COLLATE "C" NOT NULL REFERENCES watchdogs ON DELETE CASCADE,
  subject text COLLATE "C" NOT NULL,
  body bytea NOT NULL,
  PRIMARY KEY (watchdog, subject)
) WITH (fillfactor = 50);

-- Messages for the matches queue, until the broker has confirmed them.
CREATE TABLE watchdog_outbox (
  watchdog text COLLATE "C" NOT NULL REFERENCES watchdogs,
  serial bigint GENERATED ALWAYS AS IDENTITY,
  body bytea NOT NULL,
  PRIMARY KEY (watchdog, serial)
);

-- One subscription, as its watchdog knows it.
CREATE TABLE watches (
  subscription text COLLATE "C" PRIMARY KEY,
  watchdog text COLLATE "C" NOT NULL REFERENCES watchdogs,
  request jsonb NOT NULL,
  -- The subjects that the request names, for a purge to find it.
  concerns text[] NOT NULL,
  -- The owner whose allowance of queries it uses; NULL for a service, and for an admin.
  asker text,
  -- The head of the change log when it was asked for.
  earliest bigint NOT NULL,
  -- Set when it is to end; to the last words for the subscriber, or to ''.
  ending text,
  state text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'active', 'suspended')),
  reason text,
  start bigint,
  params text NOT NULL DEFAULT '{}',
  sequence bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 70);
CREATE INDEX ON watches (watchdog);
CREATE INDEX ON watches (asker) WHERE asker IS NOT NULL;
CREATE INDEX watches_waiting ON watches (watchdog) WHERE state = 'pending' OR ending IS NOT NULL;

-- Match state. A relation that the row lacks is ''; the alarm about a silent Self lacks both.
CREATE TABLE watch_rows (
  subscription text COLLATE "C" NOT NULL REFERENCES watches ON DELETE CASCADE,
  first text COLLATE "C" NOT NULL,
  second text COLLATE "C" NOT NULL,
  state jsonb NOT NULL,
  PRIMARY KEY (subscription, first, second)
) WITH (fillfactor = 70);
