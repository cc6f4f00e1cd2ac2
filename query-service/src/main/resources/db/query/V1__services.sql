-- A deleted service keeps its rows: the record of notifications names its versions, and a new
-- service of the same name goes on counting.
CREATE TABLE services (
  name text COLLATE "C" PRIMARY KEY,
  version integer NOT NULL,
  deleted boolean NOT NULL
);

CREATE TABLE service_versions (
  name text COLLATE "C" NOT NULL REFERENCES services,
  version integer NOT NULL,
  created timestamptz NOT NULL,
  -- Not jsonb, which would reorder the parameters.
  definition json NOT NULL,
  PRIMARY KEY (name, version)
);
