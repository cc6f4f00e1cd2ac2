-- A queue must be declared as what it is before a letter can be sent to it again.
ALTER TABLE dead_letters
  ADD ordered boolean NOT NULL DEFAULT true,
  ADD replayed timestamptz;
