-- A LateReadings, in Smile, as of `checkpoint`: the readings that arrived after newer ones and have
-- yet to be evaluated. NULL if there has been none.
ALTER TABLE watchdog_engines ADD late_readings bytea;
