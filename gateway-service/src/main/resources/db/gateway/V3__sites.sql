CREATE INDEX ON keys ((holder ->> 'site')) WHERE NOT revoked;

-- A site gets its row, and its certificate authority, when its first agent calls.
CREATE TABLE sites (
  name text COLLATE "C" PRIMARY KEY,
  certificate bytea NOT NULL,
  private_key bytea NOT NULL,
  edition bigint NOT NULL DEFAULT 0,
  digest text NOT NULL DEFAULT ''
);

-- A row outlives its key: that is how agents learn which certificates are void.
CREATE TABLE enrolments (
  site text COLLATE "C" NOT NULL REFERENCES sites,
  agent text COLLATE "C" NOT NULL,
  key_id text COLLATE "C" NOT NULL,
  url text NOT NULL,
  enrolled timestamptz NOT NULL,
  listed boolean NOT NULL DEFAULT true,
  PRIMARY KEY (site, agent, key_id)
);
