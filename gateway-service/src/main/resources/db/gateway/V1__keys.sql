-- A revoked key keeps its row, so that a restart cannot bring the first admin key back.
CREATE TABLE keys (
  id text COLLATE "C" PRIMARY KEY,
  hash text NOT NULL UNIQUE,
  owner text NOT NULL,
  holder jsonb NOT NULL,
  issuer text,
  created timestamptz NOT NULL,
  revoked boolean NOT NULL DEFAULT false
);
CREATE INDEX ON keys (owner);

-- Revocations that have yet to reach the broker.
CREATE TABLE revocations (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  revocation jsonb NOT NULL
);
