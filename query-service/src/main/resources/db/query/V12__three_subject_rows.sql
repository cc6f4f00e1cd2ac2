-- A row of a standing query may have a third subject. It is empty in a row of fewer.
ALTER TABLE watch_rows
  ADD COLUMN third text COLLATE "C" NOT NULL DEFAULT '',
  DROP CONSTRAINT watch_rows_pkey,
  ADD PRIMARY KEY (subscription, first, second, third);
