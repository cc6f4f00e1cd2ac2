-- Corrections and erasures move from `readings` to `revised_readings`.

DROP VIEW published.versions, published.erased_items;

-- json, not jsonb, which would turn 1.0E15 into a whole number and reorder the items.
ALTER TABLE revised_readings ALTER items TYPE json;
ALTER TABLE revisions
  ALTER was_items TYPE json,
  DROP CONSTRAINT revisions_subject_time_identity_fkey;

-- A purge that was under way has left revisions of a subject that is gone.
DELETE FROM revisions WHERE NOT EXISTS (SELECT FROM subjects WHERE key = subject);

-- Every erased reading has a revision.
INSERT INTO revised_readings (subject, time, identity, received, arrival, source, algorithm, erased, items)
SELECT subject, time, identity, received, arrival, source, algorithm, erased, items::json
FROM readings WHERE (subject, time, identity) IN (SELECT subject, time, identity FROM revisions);

ALTER TABLE revisions
  ADD FOREIGN KEY (subject, time, identity) REFERENCES revised_readings ON DELETE CASCADE;
