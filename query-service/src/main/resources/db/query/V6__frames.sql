-- The cameras whose agents keep frames, and so can be searched.
CREATE TABLE archives (
  source text COLLATE "C" NOT NULL,
  camera text COLLATE "C" NOT NULL,
  -- The id of the agent's key.
  agent text NOT NULL,
  -- Its site, or else its key. No other may take the camera over.
  owner text NOT NULL,
  heard timestamptz NOT NULL,
  PRIMARY KEY (source, camera)
);

-- Executions that wait for agents. The rows go when the result has been reported.
CREATE TABLE searches (
  reception text PRIMARY KEY,
  service text NOT NULL,
  version integer NOT NULL,
  params json NOT NULL,
  source text NOT NULL,
  -- How much each camera may answer.
  bytes integer NOT NULL,
  deadline timestamptz NOT NULL
);

CREATE TABLE search_parts (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  reception text NOT NULL REFERENCES searches ON DELETE CASCADE,
  camera text COLLATE "C" NOT NULL,
  agent text NOT NULL,
  findings bytea,
  UNIQUE (reception, camera)
);
