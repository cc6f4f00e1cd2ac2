-- Whoever changes which notifications wait locks their subscription's row first. That keeps the
-- counts exact, and makes `notifications.serial` follow commit order within a subscription.
CREATE TABLE subscriptions (
  id uuid PRIMARY KEY,
  owner text COLLATE "C" NOT NULL,
  created timestamptz NOT NULL,
  service text,
  self text,
  -- A WatchRequest. Not jsonb, which would respell the numbers in its parameters.
  watch json NOT NULL,
  locked boolean NOT NULL,
  once boolean NOT NULL,
  priority smallint NOT NULL,
  policy text NOT NULL,
  capacity integer NOT NULL,
  valid_micros bigint,
  webhook text,
  webhook_secret text,
  -- When to call next, which is also how an instance claims a call. NULL after a 410.
  webhook_due timestamptz DEFAULT '-infinity',
  webhook_failures integer NOT NULL DEFAULT 0,
  webhook_problem text,
  state text NOT NULL,
  reason text,
  start bigint,
  ended timestamptz,
  -- The highest sequence stored from each detecting node. A purge cannot make it forget.
  sequences jsonb NOT NULL DEFAULT '{}',
  backlog integer NOT NULL DEFAULT 0,
  removed bigint NOT NULL DEFAULT 0,
  acknowledged timestamptz
) WITH (fillfactor = 50);
CREATE INDEX ON subscriptions (owner, id);
CREATE INDEX ON subscriptions (service, id);
CREATE INDEX ON subscriptions (id) WHERE state = 'pending';
CREATE INDEX ON subscriptions (id) WHERE webhook IS NOT NULL;

-- Subscriptions that are over, and whose watchdogs query-service has yet to be told to stop.
CREATE TABLE unwanted (subscription uuid PRIMARY KEY);

-- A request that was under way when its key was revoked must not leave a subscription behind.
CREATE TABLE revoked_keys (id text PRIMARY KEY);

-- The record. The rows that are `waiting` are also the inboxes.
CREATE TABLE notifications (
  id text COLLATE "C" PRIMARY KEY,
  serial bigint GENERATED ALWAYS AS IDENTITY,
  subscription uuid NOT NULL,
  node text NOT NULL,
  kind text NOT NULL,
  reason text,
  message text,
  time timestamptz NOT NULL,
  -- As the subscriber sees them, and as they are.
  subjects text[] NOT NULL,
  involved text[] NOT NULL,
  -- The involved and the owner, in the form of `subscriptions.owner`, for searches and purges.
  about text[] NOT NULL,
  row_key text NOT NULL,
  row_json text,
  priority smallint NOT NULL,
  subscriber text NOT NULL,
  service text,
  version integer,
  params text,
  stored timestamptz NOT NULL,
  waiting boolean NOT NULL DEFAULT true,
  -- See Shelf.Place.
  worth smallint NOT NULL,
  latest boolean NOT NULL,
  expires timestamptz,
  -- An exit that holds a purged subject's id, and goes for good when it stops waiting.
  purged boolean NOT NULL DEFAULT false,
  delivered timestamptz,
  delivered_to text,
  acknowledged timestamptz,
  acknowledged_by text,
  acknowledged_key text,
  removed timestamptz,
  removal text
) WITH (fillfactor = 80);
CREATE INDEX ON notifications (time, serial);
CREATE INDEX ON notifications USING gin (about) WITH (gin_pending_list_limit = 256);
CREATE INDEX ON notifications (subscription, serial) WHERE waiting;
CREATE INDEX ON notifications (subscription, worth, serial) WHERE waiting;
CREATE INDEX ON notifications (subscription, row_key) WHERE waiting AND latest;
CREATE INDEX ON notifications (expires) WHERE waiting AND expires IS NOT NULL;
CREATE INDEX ON notifications (id) WHERE purged;

-- Purges whose part of the record, up to the serial `last`, is still being deleted. `owner` is
-- emptied before the report, so that done means gone.
CREATE TABLE record_purges (reception text PRIMARY KEY, owner text, last bigint NOT NULL);
