-- A link is a promise of one key, which is made when the link is opened.
CREATE TABLE sign_in_links (
  hash text PRIMARY KEY,
  owner text NOT NULL,
  holder jsonb NOT NULL,
  issuer text NOT NULL,
  expires timestamptz NOT NULL
);

-- At most one row.
CREATE TABLE tile_server (
  one boolean PRIMARY KEY DEFAULT true CHECK (one),
  url text NOT NULL,
  attribution text NOT NULL
);
