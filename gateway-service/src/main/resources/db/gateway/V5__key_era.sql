-- Counts the changes of keys. While it stands still, a gateway trusts the keys that it has read.
CREATE TABLE key_era (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  era bigint NOT NULL
);
INSERT INTO key_era (era) VALUES (0);

CREATE FUNCTION next_key_era() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
  UPDATE key_era SET era = era + 1;
  RETURN NULL;
END $$;

CREATE TRIGGER next_key_era AFTER UPDATE OR DELETE ON keys
FOR EACH ROW EXECUTE FUNCTION next_key_era();
