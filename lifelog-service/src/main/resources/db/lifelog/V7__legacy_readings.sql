-- Other services now read the lifelog through one library.
DROP SCHEMA published CASCADE;
DROP TABLE reader_role;

-- The service moves these rows into segments as it starts, and then drops the table.
ALTER TABLE readings RENAME TO legacy_readings;
DO $$
BEGIN
  IF NOT (SELECT migrating FROM head) THEN
    DROP TABLE legacy_readings;
  END IF;
END $$;
