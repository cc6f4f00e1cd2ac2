-- Whether queries must run as tendril_reader. A dump holds no roles, but it holds this, so a new
-- server can tell a guard that is lost from one that never was. Empty until the next start.
CREATE TABLE reader_role (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  required boolean NOT NULL
);

CREATE VIEW published.reader_role AS SELECT required FROM reader_role;
