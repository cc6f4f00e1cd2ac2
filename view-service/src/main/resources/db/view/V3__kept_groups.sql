-- A view with `keep` goes on counting readings that retention has deleted. It also stores their
-- totals apart, in `groups` and `distincts` under its negated key, for a recount to start from.
ALTER TABLE views
  ADD COLUMN keep boolean NOT NULL DEFAULT false,
  -- The types of the aggregates that those totals were worked out under.
  ADD COLUMN value_types text;
