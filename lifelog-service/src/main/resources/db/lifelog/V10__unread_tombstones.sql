-- Set while `ahead` is incomplete, because a segment (a Parquet file) with some of the subject's
-- future-dated readings could not be read. All readings dated up to this time are blocked meanwhile.
ALTER TABLE tombstones ADD unread_through timestamptz;
