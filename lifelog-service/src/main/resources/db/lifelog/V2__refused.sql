-- The places in the part of readings that would have made their subject's state too large.
ALTER TABLE outcomes ADD refused integer[];
