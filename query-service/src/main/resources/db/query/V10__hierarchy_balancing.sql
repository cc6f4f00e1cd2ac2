-- `chosen_by` says why the owner was chosen: 'default', 'admin', 'load' or 'size'. `moved` is when
-- the last move began. `suspended` says why the owner cannot hold its subtrees in memory.
ALTER TABLE hierarchy_claims
  ADD chosen_by text NOT NULL DEFAULT 'default',
  ADD moved timestamptz,
  ADD suspended text;

UPDATE hierarchy_claims SET chosen_by = 'admin' WHERE pinned;

ALTER TABLE hierarchy_claims DROP pinned;
