-- Set while the span's end is unknown, because a file of readings could not be read. It holds the
-- erased item, to search again. The span meanwhile has only the times that surely belong to it.
ALTER TABLE erased_spans ADD unfinished json;
CREATE INDEX ON erased_spans (id) WHERE unfinished IS NOT NULL;
