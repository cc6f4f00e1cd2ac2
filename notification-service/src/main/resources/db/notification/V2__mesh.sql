-- The hub's replica of each site. Whoever changes one locks its row here first, and only then
-- any subscription.
CREATE TABLE mesh_sites (site text PRIMARY KEY, digest bytea);

CREATE TABLE mesh_entries (
  site text NOT NULL,
  key text COLLATE "C" NOT NULL,
  position bigint GENERATED ALWAYS AS IDENTITY,
  branch smallint NOT NULL,
  hash bigint NOT NULL,
  done boolean NOT NULL,
  -- Entries whose rows may vanish, and must be missed: a subscription that is not deleted, and a
  -- waiting exit of a purged subject.
  subscription uuid,
  ended boolean NOT NULL,
  purged_exit text COLLATE "C",
  body bytea NOT NULL,
  PRIMARY KEY (site, key)
);
CREATE INDEX ON mesh_entries (site, branch, position) INCLUDE (hash);
CREATE INDEX ON mesh_entries (hash);
CREATE INDEX ON mesh_entries (site, position) WHERE done;
CREATE INDEX ON mesh_entries (site) WHERE subscription IS NOT NULL OR purged_exit IS NOT NULL;

CREATE TABLE mesh_agents (
  site text NOT NULL,
  agent text NOT NULL,
  heard timestamptz NOT NULL DEFAULT '-infinity',
  publishes boolean NOT NULL DEFAULT false,
  PRIMARY KEY (site, agent)
);

-- `site` is the one that replicates it, and `entry` its key there.
ALTER TABLE subscriptions
  ADD site text,
  ADD entry text,
  -- Its owner has left the site of the key that made it, so any other may have it.
  ADD roaming boolean NOT NULL DEFAULT false;
CREATE INDEX ON subscriptions (site) WHERE site IS NOT NULL;

ALTER TABLE notifications
  ADD sequence bigint NOT NULL DEFAULT 0,
  ADD site text,
  ADD entry text,
  -- The `stage` that the site's replica has been told of.
  ADD shared smallint NOT NULL DEFAULT 0;

CREATE FUNCTION stage(waiting boolean, acknowledged timestamptz) RETURNS integer
  LANGUAGE sql IMMUTABLE
  RETURN CASE WHEN waiting THEN 1 WHEN acknowledged IS NULL THEN 2 ELSE 3 END;

CREATE INDEX ON notifications (site, serial)
  WHERE site IS NOT NULL AND shared < stage(waiting, acknowledged);
