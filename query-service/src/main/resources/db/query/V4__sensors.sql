-- What each agent last said of itself. `owner` is its site, or its key if that has none.
CREATE TABLE topology_agents (
  id text COLLATE "C" PRIMARY KEY,
  owner text NOT NULL,
  key text NOT NULL,
  site text,
  joined timestamptz NOT NULL,
  heard timestamptz NOT NULL,
  -- When it counts as offline, unless it reports again.
  due timestamptz NOT NULL,
  report jsonb NOT NULL
);

-- A sensor has one lead agent in a site: the one that heard it last.
CREATE TABLE topology_sensors (
  type text NOT NULL,
  id text COLLATE "C" NOT NULL,
  owner text NOT NULL,
  agent text COLLATE "C" NOT NULL REFERENCES topology_agents ON DELETE CASCADE,
  source text,
  location jsonb,
  heard timestamptz NOT NULL,
  PRIMARY KEY (id, type, owner)
);
CREATE INDEX ON topology_sensors (agent);

-- `owner` and `key` are those of the agent that registered it; null for an admin.
CREATE TABLE sensor_descriptions (
  id text COLLATE "C" PRIMARY KEY,
  owner text,
  key text,
  agent text,
  summary jsonb NOT NULL,
  document bytea NOT NULL
);

-- The purges that agents must hear of.
CREATE TABLE agent_tombstones (
  hash text PRIMARY KEY,
  number bigint NOT NULL UNIQUE,
  purged timestamptz NOT NULL
);
