-- A version is never used twice, not even by a hierarchy that is deleted and made again.
CREATE TABLE hierarchies (
  version bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text COLLATE "C" NOT NULL UNIQUE,
  type text NOT NULL,
  levels text[] NOT NULL
);

-- Who owns the subtree at `place`, less the subtrees of the claims below it. An heir loads the
-- subtree, and only then makes itself the owner. An admin's choice is `pinned`.
CREATE TABLE hierarchy_claims (
  hierarchy bigint NOT NULL REFERENCES hierarchies ON DELETE CASCADE,
  place text[] COLLATE "C" NOT NULL,
  owner text NOT NULL,
  heir text,
  pinned boolean NOT NULL DEFAULT false,
  PRIMARY KEY (hierarchy, place)
);

-- The instances that have shown life lately.
CREATE TABLE hierarchy_hosts (
  id text PRIMARY KEY,
  seen timestamptz NOT NULL
);
