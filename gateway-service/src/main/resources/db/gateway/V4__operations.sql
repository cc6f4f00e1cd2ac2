-- Secrets that a rotation has replaced. Each works until its time, and its row then keeps the
-- configured admin key from coming back with a restart.
CREATE TABLE former_secrets (
  hash text PRIMARY KEY,
  key_id text COLLATE "C" NOT NULL REFERENCES keys ON DELETE CASCADE,
  until timestamptz NOT NULL
);
CREATE INDEX ON former_secrets (key_id);

-- Every secret that works now, with its key.
CREATE VIEW secrets AS
SELECT hash, id, holder, created FROM keys WHERE NOT revoked
UNION ALL
SELECT f.hash, k.id, k.holder, k.created
FROM former_secrets f JOIN keys k ON k.id = f.key_id
WHERE NOT k.revoked AND f.until > now();

-- Only for keys whose limits an admin has set. NULL leaves the default.
CREATE TABLE key_limits (
  key_id text COLLATE "C" PRIMARY KEY REFERENCES keys ON DELETE CASCADE,
  calls_per_minute integer,
  open_calls integer,
  body_megabytes integer
);

-- Ids only. Names are joined from `keys`, so that a purge has nothing to take out here.
CREATE TABLE audit (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  time timestamptz NOT NULL,
  key_id text COLLATE "C",
  action text NOT NULL,
  target text COLLATE "C",
  -- NULL until the call is answered.
  status integer
);
CREATE INDEX ON audit (target, id);
