-- About how many bytes of memory a subject's state takes, so that a read can stop at a limit
-- without fetching the states that lie past it.
ALTER TABLE subjects ADD footprint bigint NOT NULL DEFAULT 0;
UPDATE subjects SET footprint = 2 * octet_length(items::text) WHERE items IS NOT NULL;
