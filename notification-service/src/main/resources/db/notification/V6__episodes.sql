-- Finds all that one subscriber of a service was told about one result row.
CREATE INDEX ON notifications (subscription, row_key) WHERE service IS NOT NULL;
